/*
 * Who called whom, with BSD's attribution. A call without a real site is keyed by an address
 * inside the callee's own hook call, where no other call can return to:
 *
 *     site == callee        from the marker above the callee, or from unknown code
 *     site == callee - 1    from user mode
 *     site == callee - 3    from an interrupt, on a CPU whose handlers need no stub
 */
#include "../arena/images.h"
#include "../arena/markers.h"
#include "counts.h"

#if KPROF_WITH_ARCS

KPROF_INLINE uintfptr_t attributed_site(struct kprof_arena *arena, uintfptr_t site,
                                        uintfptr_t callee)
{
    kprof_u32 offset;

    /* A stub's "return address" is whatever was interrupted. */
    if (kprof_stub_origin(arena, callee - 1) != KPROF_FROM_SITE)
        return callee;
    if (KPROF_IS_EXCEPTION_RETURN(site))
        return callee - 3;
    if (kprof_locate(arena, site - 1, &offset) != KPROF_NO_IMAGE)
        return site;
    if (site >= (uintfptr_t)arena->user_start && site < (uintfptr_t)arena->user_end)
        return callee - 1;
    return callee;
}

/* Return addresses are looked up less one: a call may be the last instruction of its image. */
static KPROF_UNTRACED KPROF_NOINLINE void count_new_arc(uintfptr_t site, uintfptr_t callee,
                                                        struct kprof_arc *table)
{
    struct kprof_arena *arena = KPROF_ACQUIRE(&kprof_core.arena);
    struct kprof_arc_table *head =
        (void *)((char *)table - __builtin_offsetof(struct kprof_arc_table, arcs));
    kprof_u32 offset;

    if (kprof_locate(arena, callee - 1, &offset) == KPROF_NO_IMAGE)
        kprof_count_add(&head->outside, 1);
    else if (!kprof_arc_table_count(table, attributed_site(arena, site, callee), callee))
        kprof_count_add(&head->dropped, 1);
}

KPROF_UNTRACED __attribute__((__used__)) void kprof_arc_miss(uintfptr_t site, uintfptr_t callee,
                                                             struct kprof_arc *table)
{
    if (!kprof_arc_table_count_known(table, site, callee, 1))
        count_new_arc(site, callee, table);
}

#if KPROF_COUNTS_IN_C
KPROF_UNTRACED __attribute__((__used__)) void kprof_count_call(uintfptr_t site, uintfptr_t callee)
{
    struct kprof_arc *table = kprof_hook_table();

    if (!kprof_arc_table_count_known(table, site, callee, 0))
        kprof_arc_miss(site, callee, table);
}
#endif

KPROF_SENDS void kprof_resolve_arc(struct kprof_arena *arena, uintfptr_t site, uintfptr_t callee,
                                   struct kprof_entry *entry)
{
    enum kprof_origin origin = kprof_stub_origin(arena, site - 1);
    unsigned image = kprof_locate(arena, site - 1, &entry->site_offset);

    if (site == callee - 1)
        origin = KPROF_FROM_USER;
    else if (site == callee - 3)
        origin = KPROF_FROM_INTERRUPT;
    else if (origin == KPROF_FROM_SITE && (site == callee || image == KPROF_NO_IMAGE))
        origin = KPROF_FROM_UNKNOWN;
    if (origin != KPROF_FROM_SITE)
        image = entry->site_offset = 0;
    entry->image = (kprof_u16)kprof_locate(arena, callee - 1, &entry->offset);
    entry->origin = (kprof_u8)origin;
    entry->site_image = (kprof_u16)image;
}

void kprof_arcs_walk(struct kprof_arena *arena, unsigned table, kprof_visit_fn *visit,
                     void *context)
{
    struct kprof_arc *arcs = kprof_arc_table_at(arena, table)->arcs;
    struct kprof_entry entry;
    struct kprof_live live;

    entry.record = KPROF_RECORD_ARCS;
    entry.cpu = (kprof_u16)kprof_cpu_of_arc_table(arena, table);
    for (kprof_u32 index = 0; index < arena->arc_slots; index++) {
        uintfptr_t site, callee;

        if (!kprof_arc_decode(&arcs[index], (uintfptr_t)arena->lowest_text, &site, &callee))
            continue;
        live.count = &arcs[index].calls;
        live.pc = callee - 1;
        live.site = site - 1;
        kprof_resolve_arc(arena, site, callee, &entry);
        entry.count = kprof_count_read(live.count);
        visit(context, &entry, &live);
    }
}

void kprof_arcs_reset(struct kprof_arena *arena, int free_slots)
{
    for (unsigned index = 0; index < arena->arc_tables.count; index++) {
        struct kprof_arc_table *table = kprof_arc_table_at(arena, index);

        kprof_count_take(&table->dropped);
        kprof_count_take(&table->outside);
        if (free_slots)
            kprof_arc_table_clear(table->arcs);
        else
            for (kprof_u32 slot = 0; slot < arena->arc_slots; slot++)
                kprof_count_take(&table->arcs[slot].calls);
    }
}

#endif

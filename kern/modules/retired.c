/*
 * Counts of removed images. They move out of the live tables, which are keyed by address, into
 * one keyed by image. The live keys stay, at zero, because a hook may be probing past them.
 */
#include "../arena/series.h"
#include "modules.h"

#if KPROF_WITH_MODULES

#define RETIRED_PROBES 64

struct retirement {
    struct kprof_arena *arena;
    uintfptr_t start;
    kprof_size bytes; /* a whole word: Clang would call memset to clear padding */
};

static int is_same_entry(const struct kprof_entry *a, const struct kprof_entry *b)
{
    return a->offset == b->offset && a->site_offset == b->site_offset && a->image == b->image &&
           a->site_image == b->site_image && a->cpu == b->cpu && a->record == b->record &&
           a->origin == b->origin;
}

/* Returns the slot that took the count, or null. */
static struct kprof_entry *store_retired(struct kprof_arena *arena, const struct kprof_entry *entry)
{
    kprof_u32 hash = (entry->offset * KPROF_GOLDEN + entry->site_offset) * KPROF_GOLDEN;
    kprof_u32 index = ((hash + entry->image * 64u + entry->cpu) * KPROF_GOLDEN) >> 8;

    for (unsigned step = 1; arena->retired.count && step <= RETIRED_PROBES; index += step++) {
        struct kprof_entry *slot =
            kprof_item(arena, &arena->retired, index & (arena->retired.count - 1));

        if (slot->count == 0) {
            slot->offset = entry->offset;
            slot->site_offset = entry->site_offset;
            slot->image = entry->image;
            slot->site_image = entry->site_image;
            slot->cpu = entry->cpu;
            slot->record = entry->record;
            slot->origin = entry->origin;
        }
        if (is_same_entry(slot, entry)) {
            slot->count += entry->count;
            return slot;
        }
    }
    return 0;
}

/* Where a count goes that has no image, or finds the retired table full. */
static struct kprof_count *fallback_count(struct kprof_arena *arena,
                                          const struct kprof_entry *entry)
{
    int outside = entry->image == KPROF_NO_IMAGE;

    if (entry->record == KPROF_RECORD_ARCS) {
        struct kprof_arc_table *table =
            kprof_arc_table_at(arena, entry->cpu == KPROF_ANY_CPU ? 0 : entry->cpu);

        return outside ? &table->outside : &table->dropped;
    }
    if (outside)
        return &kprof_cpu_at(arena, entry->cpu)->counters[KPROF_TICKS_OUTSIDE];
    return kprof_coarse_bin(arena, entry->cpu, entry->image, entry->offset);
}

static void retire_entry(void *context, struct kprof_entry *entry, const struct kprof_live *live)
{
    const struct retirement *range = context;
    void *to;

    if (live->pc - range->start >= range->bytes && live->site - range->start >= range->bytes)
        return;
    entry->count = kprof_count_take(live->count);
    if (!entry->count)
        return;
    to = entry->image == KPROF_NO_IMAGE ? 0 : store_retired(range->arena, entry);
    if (!to) {
        to = fallback_count(range->arena, entry);
        kprof_count_add_wide(to, entry->count);
    }
    kprof_move_note(range->arena, live->count, to);
}

void kprof_retire_range(struct kprof_arena *arena, uintfptr_t start, kprof_u32 bytes)
{
    struct retirement range = {arena, start, bytes};

    for (unsigned cpu = 0; cpu < arena->cpus.count; cpu++)
        kprof_samples_walk(arena, cpu, retire_entry, &range);
    for (unsigned table = 0; KPROF_WITH_ARCS && table < arena->arc_tables.count; table++)
        kprof_arcs_walk(arena, table, retire_entry, &range);
}

int kprof_has_retired_counts(struct kprof_arena *arena, unsigned image)
{
    for (kprof_u32 index = 0; index < arena->retired.count; index++) {
        const struct kprof_entry *entry = kprof_item(arena, &arena->retired, index);

        if (entry->count && (entry->image == image || entry->site_image == image))
            return 1;
    }
    for (unsigned cpu = 0; cpu < arena->cpus.count; cpu++)
        for (kprof_u32 bin = 0; bin < arena->coarse_bins; bin++)
            if (kprof_count_read(kprof_coarse_bins(arena, cpu, image) + bin))
                return 1;
    return 0;
}

void kprof_retired_walk(struct kprof_arena *arena, kprof_visit_fn *visit, void *context)
{
    for (kprof_u32 index = 0; index < arena->retired.count; index++) {
        struct kprof_entry *entry = kprof_item(arena, &arena->retired, index);

        if (entry->count)
            visit(context, entry, 0);
    }
}

void kprof_retired_reset(struct kprof_arena *arena)
{
    kprof_zero(kprof_item(arena, &arena->retired, 0),
               (kprof_size)arena->retired.count * arena->retired.stride);
    for (unsigned index = 0; index < arena->images_used; index++)
        if (kprof_image_at(arena, index)->state == KPROF_SLOT_REMOVED)
            KPROF_POKE(&kprof_image_at(arena, index)->state, KPROF_SLOT_FREE);
}

#endif

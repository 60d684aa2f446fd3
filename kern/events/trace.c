/* Traces: calls, marks, the names of traps, and reset. */
#include "../arena/names.h"
#include "events.h"
#include "ring.h"

#if KPROF_WITH_TRACE

KPROF_UNTRACED void kprof_trace_call(uintfptr_t pc, int is_exit)
{
    unsigned filters = KPROF_PEEK(&kprof_events.filter_count);
    int is_wanted = filters == 0;

    while (filters--)
        is_wanted |= pc - KPROF_PEEK(&kprof_events.filters[filters].start) <
                     KPROF_PEEK(&kprof_events.filters[filters].bytes);
    if (is_wanted)
        kprof_ring_put(1, kprof_call_word(pc, is_exit), 0);
}

KPROF_INLINE int has_text(const struct kprof_name *name, const char *text)
{
    unsigned length = 0;

    while (length < KPROF_LABEL_MAX && text[length] && text[length] == name->text[length])
        length++;
    return length == KPROF_LABEL_MAX || text[length] == name->text[length];
}

/* Returns 0 if the table is full. A label that is still being written gets a second slot. */
static KPROF_UNTRACED kprof_u32 find_label(struct kprof_arena *arena, const char *text)
{
    kprof_u32 hash = 0;

    for (unsigned length = 0; length < KPROF_LABEL_MAX && text[length]; length++)
        hash = (hash + (kprof_u8)text[length]) * KPROF_GOLDEN;
    for (kprof_u32 step = 0; step < arena->labels.count; step++) {
        kprof_u32 index = ((hash >> 16) + step) & (arena->labels.count - 1), is_taken = 0;
        struct kprof_name *label = kprof_item(arena, &arena->labels, index);

        if (!KPROF_PEEK(&label->is_taken) && KPROF_SWAP_IF(&label->is_taken, &is_taken, 1))
            kprof_name_write(label, index + 1, text);
        if (KPROF_ACQUIRE(&label->number) == index + 1 && has_text(label, text))
            return index + 1;
    }
    return 0;
}

KPROF_UNTRACED void kprof_mark(const char *label, kprof_u32 value)
{
    struct kprof_arena *arena;

    if (!(KPROF_ACQUIRE(&kprof_events.mode) & KPROF_TRACE))
        return;
    arena = kprof_core.arena;
    kprof_ring_put(2,
                   kprof_ring_origin(arena) +
                       KPROF_CODE(KPROF_CODE_MARK, label ? find_label(arena, label) : 0),
                   value);
}

/* Stores a name, such as a trap's, among the labels, under a number that no mark's label has. */
int kprof_keep_label(kprof_u32 number, const char *name)
{
    int error = kprof_lock();
    struct kprof_arena *arena = kprof_core.arena;

    if (error)
        return error;
    for (unsigned index = 0; index < 2 * arena->labels.count; index++) {
        struct kprof_name *label =
            kprof_item(arena, &arena->labels, index & (arena->labels.count - 1));
        kprof_u32 is_taken = 0;

        if (index < arena->labels.count ? KPROF_PEEK(&label->number) == number
                                        : KPROF_SWAP_IF(&label->is_taken, &is_taken, 1)) {
            kprof_name_write(label, number, name);
            return kprof_unlock(0);
        }
    }
    return kprof_unlock(KPROF_ESPACE);
}

int kprof_trap_name(enum kprof_trap_kind kind, unsigned number, const char *name)
{
    return name && (unsigned)kind <= KPROF_INTERRUPT && number < KPROF_SMALL_MAX / 4
               ? kprof_keep_label(KPROF_TRAP_LABEL(kind, number), name)
               : KPROF_EINVAL;
}

void kprof_trace_reset(struct kprof_arena *arena, int is_quiet)
{
    for (unsigned cpu = 0; cpu < arena->timelines.count; cpu++)
        kprof_ring_clear(arena, kprof_timeline_at(arena, cpu));
    kprof_resume_rings();
    for (unsigned index = 0; is_quiet && index < arena->labels.count; index++) {
        struct kprof_name *label = kprof_item(arena, &arena->labels, index);

        if (label->number < KPROF_TRAP_LABEL(0, 0))
            kprof_zero(label, sizeof *label);
    }
}

void kprof_trace_tally(struct kprof_arena *arena, struct kprof_status *status)
{
    status->ring_slots = arena->ring_slots;
    status->events = kprof_ring_slots_used(arena);
    for (unsigned cpu = 0; cpu < arena->timelines.count; cpu++) {
        struct kprof_timeline *timeline = kprof_timeline_at(arena, cpu);
        struct kprof_ring_extent extent;

        kprof_ring_measure(arena, timeline, &extent);
        status->counters[KPROF_EVENTS_OVERWRITTEN] += kprof_ring_overwritten(arena, &extent);
        status->counters[KPROF_EVENTS_DROPPED] += kprof_count_read(&timeline->dropped);
    }
}

#endif

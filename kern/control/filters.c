/* Chooses the functions that a trace records. */
#include "../events/timeline.h"
#include "control.h"

#if KPROF_WITH_TRACE

static int set_filters(struct kprof_arena *arena, const struct kprof_range *ranges, unsigned count)
{
    if (!arena->timelines.count)
        return KPROF_ENOEXIT;
    if (count > KPROF_FILTERS_MAX || (count && !ranges))
        return KPROF_EINVAL;
    for (unsigned index = 0; index < count; index++)
        if (ranges[index].end <= ranges[index].start || ranges[index].end > (uintfptr_t)-1)
            return KPROF_ERANGE;
    kprof_open_gates(arena->mode & ~KPROF_TRACE);
    for (unsigned index = 0; index < count; index++) {
        KPROF_POKE(&kprof_events.filters[index].start, (uintfptr_t)ranges[index].start + 1);
        KPROF_POKE(&kprof_events.filters[index].bytes,
                   (uintfptr_t)(ranges[index].end - ranges[index].start));
    }
    if (KPROF_WITH_ARCS) {
        kprof_hook.filter_start = kprof_events.filters[0].start;
        kprof_hook.filter_bytes = kprof_events.filters[0].bytes;
    }
    KPROF_POKE(&kprof_events.filter_count, count);
    kprof_open_gates(arena->mode);
    return 0;
}

int kprof_set_filters(const struct kprof_range *ranges, unsigned count)
{
    int error = kprof_lock();

    return error ? error : kprof_unlock(set_filters(kprof_core.arena, ranges, count));
}

#elif KPROF_WITH_CONTROL

int kprof_set_filters(const struct kprof_range *ranges, unsigned count)
{
    (void)ranges;
    (void)count;
    return KPROF_ENOEXIT;
}

#endif

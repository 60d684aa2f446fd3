/* How long sampling has been on, by the cycle counter. The host compares that with the ticks. */
#include "cycles.h"

#if KPROF_WITH_DURATION

static struct {
    kprof_u64 since;
    kprof_u32 is_busy;
} duration;

/*
 * Two updates can overlap, because kprof_freeze takes no lock. The second just returns: the first
 * is already adding the same stretch of time.
 */
KPROF_UNTRACED void kprof_duration_update(struct kprof_arena *arena, unsigned next_mode)
{
    int is_on = KPROF_PEEK(&kprof_core.sampling) != 0;
    kprof_u32 idle = 0;
    kprof_u64 now;

    if (!arena->cycles_hz || !kprof_has_cycles() || !(is_on || next_mode & KPROF_SAMPLES) ||
        !KPROF_SWAP_IF(&duration.is_busy, &idle, 1))
        return;
    now = kprof_cycles();
    if (!is_on)
        arena->sampling_starts++;
    else if (now >= duration.since)
        arena->sampled_cycles += now - duration.since;
    duration.since = now;
    KPROF_PUBLISH(&duration.is_busy, 0);
}

#if KPROF_WITH_STREAM
/* It stores nothing: its caller may be preempted for long, and must not hold up an update. */
KPROF_UNTRACED kprof_u64 kprof_duration_until(const struct kprof_arena *arena, kprof_u64 now)
{
    kprof_u32 changes = KPROF_ACQUIRE(&kprof_core.changes);
    kprof_u64 cycles = arena->sampled_cycles, since = duration.since;

    if (KPROF_PEEK(&kprof_core.sampling) && arena->sampling_starts && now > since)
        cycles += now - since;
    KPROF_FENCE();
    return KPROF_PEEK(&duration.is_busy) || changes != KPROF_PEEK(&kprof_core.changes) ? 0 : cycles;
}
#endif

#endif

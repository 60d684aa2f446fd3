/* kprof_set_rate. */
#include "../clock/clock.h"
#include "../dump/dump.h"

#if KPROF_WITH_CLOCK

static int change_rate(struct kprof_arena *arena, unsigned hz)
{
    int error;

    /* Until the clock has changed, a process's ticks count for the shorter of the two periods. */
    if (hz > KPROF_PEEK(&arena->rate_hz))
        KPROF_POKE(&arena->rate_hz, hz);
    KPROF_POKE(&kprof_core.wanted_hz, hz);
    error = kprof_clock_adjust(0);
    if (KPROF_PEEK(&kprof_core.clock_users) == 0)
        KPROF_POKE(&arena->rate_hz, hz);
    return error;
}

int kprof_set_rate(unsigned hz)
{
    struct kprof_arena *arena;
    unsigned old_hz;
    int error = kprof_lock();

    if (error)
        return error;
    arena = kprof_core.arena;
    old_hz = kprof_core.wanted_hz;
    if (hz == 0 || hz > KPROF_MAX_RATE_HZ || (hz != old_hz && !kprof_core.set_clock))
        return kprof_unlock(KPROF_ECLOCK);
    if (hz == old_hz)
        return kprof_unlock(0);
    if (arena->mode & KPROF_SAMPLES || kprof_has_samples(arena))
        return kprof_unlock(KPROF_ERATE);
    error = change_rate(arena, hz);
    if (error)
        change_rate(arena, old_hz);
    return kprof_unlock(error);
}

#endif

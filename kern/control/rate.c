/* kprof_set_rate. */
#include "../clock/clock.h"
#include "../dump/dump.h"

#if KPROF_WITH_CLOCK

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
    return kprof_unlock(kprof_clock_set_rate(hz));
}

#endif

/* Runs the profiling clock exactly while someone needs it. */
#include "clock.h"

#if KPROF_WITH_CLOCK

static void drive_clock(void)
{
    kprof_u32 hz = KPROF_PEEK(&kprof_core.clock_users) ? KPROF_PEEK(&kprof_core.wanted_hz) : 0;
    kprof_u32 true_hz;

    if (hz == kprof_core.asked_hz)
        return;
    kprof_core.asked_hz = hz;
    true_hz = kprof_core.set_clock(hz);
    if (hz && true_hz)
        KPROF_POKE(&kprof_core.arena->rate_hz, true_hz);
    KPROF_POKE(&kprof_core.clock_failed, hz && !true_hz);
}

/* A caller that finds another one driving the clock leaves its request to that one. */
int kprof_clock_adjust(int users)
{
    kprof_u32 served;

    __atomic_fetch_add(&kprof_core.clock_users, (kprof_u32)users, __ATOMIC_RELAXED);
    if (!kprof_core.set_clock ||
        __atomic_fetch_add(&kprof_core.clock_requests, 1, __ATOMIC_ACQ_REL) != 0)
        return 0;
    do {
        served = KPROF_ACQUIRE(&kprof_core.clock_requests);
        drive_clock();
    } while (__atomic_sub_fetch(&kprof_core.clock_requests, served, __ATOMIC_ACQ_REL) != 0);
    return KPROF_PEEK(&kprof_core.clock_failed) ? KPROF_ECLOCK : 0;
}

#endif

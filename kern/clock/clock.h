/* Runs the profiling clock exactly while someone needs it. */
#ifndef KPROF_CLOCK_LAYER_H
#define KPROF_CLOCK_LAYER_H

#include "../arena/root.h"

#if KPROF_WITH_CLOCK
/*
 * Thread; needs no lock. Adds `users`, 1 or -1, and brings the clock up to date. For a new user it
 * gives 0 only if the clock runs, KPROF_ECLOCK if it cannot, and KPROF_EBUSY if another thread's
 * call of set_clock has yet to tell. The user is added in any case.
 */
int kprof_clock_request(int users);

/* Likewise, but it gives that other thread a moment to finish. */
int kprof_clock_adjust(int users);

/* Under the lock, and only with set_clock. After an error the rate is as it was. */
int kprof_clock_set_rate(unsigned hz);
#else
KPROF_INLINE int kprof_clock_request(KPROF_UNUSED int users)
{
    return 0;
}

KPROF_INLINE int kprof_clock_adjust(KPROF_UNUSED int users)
{
    return 0;
}
#endif

#endif

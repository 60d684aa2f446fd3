/* Runs the profiling clock exactly while someone needs it. */
#ifndef KPROF_CLOCK_LAYER_H
#define KPROF_CLOCK_LAYER_H

#include "../arena/root.h"

#if KPROF_WITH_CLOCK
/* Thread; needs no lock. Adds `users` (1, 0 or -1) and brings the clock up to date. */
int kprof_clock_adjust(int users);
#else
KPROF_INLINE int kprof_clock_adjust(KPROF_UNUSED int users)
{
    return 0;
}
#endif

#endif

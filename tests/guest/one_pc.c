/* Bills n ticks to one PC, one by one; for a negative n, 2^30 ticks at a time. */
#include <kprof/kprof.h>

#include "known.h"

KEPT void never_runs(void)
{
}

long kbench_extra(long n)
{
    for (long tick = 0; tick < (n < 0 ? -n : n); tick++)
        profclock(n < 0 ? 1 << 30 : 1, 0, (uintfptr_t)never_runs);
    return 0;
}

/* Raises the end of the text by a gigabyte, then bills n ticks up there and n at home. */
#include <kprof/kprof.h>

#include "kernel.h"
#include "known.h"

KEPT void never_runs(void)
{
}

long kbench_extra(long n)
{
    int error = kmupetext(MODULE_BASE + PAGE_BYTES);

    profclock((int)n, 0, MODULE_BASE + 16);
    profclock((int)n, 0, (uintfptr_t)never_runs);
    return error;
}

/* Counts the profiling clock's interrupts over n milliseconds. */
#include "kernel.h"

long kbench_extra(long n)
{
    unsigned before;

    sleep_ms(2);
    before = profclock_interrupts;
    sleep_ms((unsigned)n);
    return (long)(profclock_interrupts - before);
}

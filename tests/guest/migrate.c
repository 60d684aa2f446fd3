/* Makes the calls of calls.h, and returns how often it changed CPU meanwhile. */
#include "calls.h"
#include "kernel.h"

long kbench_extra(long n)
{
    unsigned cpu = this_cpu()->id;
    long moves = 0;

    for (; n > 0; n -= 100) {
        run_calls(100);
        moves += this_cpu()->id != cpu;
        cpu = this_cpu()->id;
    }
    return moves;
}

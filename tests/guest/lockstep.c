/* Fills the first fifth of each of n scheduler ticks. */
#include "kernel.h"
#include "known.h"

KEPT void after_tick(void)
{
    for (uint64_t start = cycles(); (cycles() - start) * TICK_HZ * 5 < cycles_hz;)
        BURN(50);
}

KEPT void until_tick(unsigned tick)
{
    while (cpus[0].ticks == tick)
        BURN(50);
}

long kbench_extra(long n)
{
    while (n-- > 0) {
        until_tick(cpus[0].ticks);
        after_tick();
    }
    return 0;
}

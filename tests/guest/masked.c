/* Spends n milliseconds with interrupts masked, and as long with them on. */
#include "kernel.h"
#include "known.h"

#define SPIN_ONE_MILLISECOND()                                              \
    for (uint64_t start = cycles(); (cycles() - start) * 1000 < cycles_hz;) \
    BURN(200)

KEPT void while_masked(void)
{
    SPIN_ONE_MILLISECOND();
}

KEPT void while_open(void)
{
    SPIN_ONE_MILLISECOND();
}

long kbench_extra(long n)
{
    while (n-- > 0) {
        irq_disable();
        while_masked();
        irq_enable();
        while_open();
    }
    return 0;
}

/* Panics for 0, and otherwise hangs with interrupts off. */
#include "kernel.h"

long kbench_extra(long n)
{
    if (n == 0)
        panic("as requested");
    irq_disable();
    for (;;)
        continue;
}

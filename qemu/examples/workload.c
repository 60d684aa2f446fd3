/* 70% of the time is seventy's and 30% thirty's. They call leaf 700 and 300 times. */
#include "example.h"

#define KEPT static __attribute__((noinline))
#define BURN(rounds)                             \
    for (long left = (rounds); left > 0; left--) \
    __asm__ volatile("nop; nop; nop; nop; nop; nop; nop; nop")

KEPT void leaf(void)
{
    __asm__ volatile("");
}

KEPT void seventy(void)
{
    BURN(210000);
    for (int call = 0; call < 7; call++)
        leaf();
}

KEPT void thirty(void)
{
    BURN(90000);
    for (int call = 0; call < 3; call++)
        leaf();
}

void workload(void)
{
    for (int round = 0; round < 100; round++) {
        seventy();
        thirty();
        example_idle();
    }
}

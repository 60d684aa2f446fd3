/* Nearly all the time passes with interrupts masked: in `culprit`, or with IDLES, halted. */
#include "../../qemu/examples/example.h"

#define KEPT static __attribute__((noinline))

#ifdef __riscv
#define MASK "csrci mstatus, 8"
#define UNMASK "csrsi mstatus, 8"
#elif defined BY_PRIORITY
#define MASK "mov x9, #0x80; msr icc_pmr_el1, x9"
#define UNMASK "" /* so that the tick never comes */
#elif defined __aarch64__
#define MASK "msr daifset, #2"
#define UNMASK "msr daifclr, #2"
#else
#define MASK "cpsid i"
#define UNMASK "cpsie i"
#endif

KEPT void unlock(void)
{
    __asm__ volatile(UNMASK);
}

KEPT void culprit(void)
{
#ifdef IDLES
    __asm__ volatile("wfi");
#else
    for (volatile int round = 0; round < 50000; round++)
        continue;
#endif
}

void workload(void)
{
    for (int round = 0; round < 200; round++) {
        __asm__ volatile(MASK);
        culprit();
        unlock();
    }
}

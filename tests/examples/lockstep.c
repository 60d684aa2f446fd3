/* A task wakes at each tick of a periodic scheduler, at the sampling rate, and uses half the CPU.
 */
#include "../../qemu/examples/example.h"

#define KEPT static __attribute__((noinline))
#define TICKS 1500

/* A free-running counter, and 256 times its counts in one mean period of the board's timer. */
#if defined __x86_64__ || defined __i386__
#define NOW() ((kprof_u32)__builtin_ia32_rdtsc())
#define PERIOD (256000000000 * (KPROF_PIT_HZ / TIMER_HZ) / KPROF_PIT_HZ)
#elif defined __powerpc__
#define NOW() ((kprof_u32)__builtin_ppc_mftb())
#define PERIOD (256ull * 400000000 / TIMER_HZ)
#elif defined __riscv
#define NOW() (*(volatile kprof_u32 *)0x200bff8)
#define PERIOD (256ull * 10000000 / TIMER_HZ)
#else
#define NOW() (~*(volatile kprof_u32 *)0x40000004)
#define PERIOD (256ull * 25000000 / TIMER_HZ)
#endif

#define RUN_UNTIL(deadline)                     \
    while ((int)(256 * NOW() - (deadline)) < 0) \
        for (int left = 200; left > 0; left--)  \
    __asm__ volatile("")

KEPT void task(kprof_u32 deadline)
{
    RUN_UNTIL(deadline);
    __asm__ volatile("nop"); /* so that the compiler does not merge the two */
}

KEPT void idle(kprof_u32 deadline)
{
    RUN_UNTIL(deadline);
}

void workload(void)
{
    kprof_u32 tick = 256 * NOW();

    for (int round = 0; round < TICKS; round++, tick += (kprof_u32)PERIOD) {
        task(tick + (kprof_u32)PERIOD / 2);
        idle(tick + (kprof_u32)PERIOD);
    }
}

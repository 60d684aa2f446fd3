/* Starts `entry` as kernels start a thread: by a jump, with an exit routine to return to. */
#include "../../qemu/examples/example.h"

#define KEPT __attribute__((noinline, used))

void entry(void);
void thread_exit(void);

KEPT void entry(void)
{
    for (long left = 2000000; left > 0; left--)
        __asm__ volatile("");
}

KEPT void thread_exit(void)
{
    kprof_stop();
    kprof_print(board_put);
    board_power_off();
    for (;;)
        continue;
}

void workload(void)
{
#if defined __x86_64__
    __asm__ volatile("xor %ebp, %ebp; push $thread_exit; jmp entry");
#elif defined __powerpc__
    __asm__ volatile("li 0, 0; stwu 0, -16(1); lis 3, thread_exit@ha; addi 3, 3, thread_exit@l;"
                     "mtlr 3; b entry");
#else
    __asm__ volatile("li s0, 0; lla ra, thread_exit; j entry");
#endif
}

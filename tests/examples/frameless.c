/* Calls with garbage where the frame pointer would be. */
#include "../../qemu/examples/example.h"

#if defined(__riscv)
#define FRAME_REGISTER "s0"
#elif defined(__aarch64__)
#define FRAME_REGISTER "x29"
#elif defined(__thumb__)
#define FRAME_REGISTER "r7"
#else /* the linter reads this file for the host */
#define FRAME_REGISTER "rbp"
#endif

static __attribute__((noinline)) void leaf(void)
{
    __asm__ volatile("");
}

static __attribute__((noinline)) void call_with(unsigned long garbage)
{
    register unsigned long frame __asm__(FRAME_REGISTER) = garbage;

    __asm__ volatile("" : "+r"(frame));
    leaf();
    __asm__ volatile("" : "+r"(frame));
}

void workload(void)
{
    for (int round = 0; round < 1000; round++) {
        call_with(0);
        call_with(0xf0000000);
        call_with((unsigned long)&round + 1);
    }
}

/* Prints the instructions that CALLS calls take in this process, counted by single-stepping. */
#include <signal.h>
#include <stdio.h>

#include <kprof/base.h>

#include "call_loops.h"

#define CALLS 64
#define TRAP_FLAG 0x100

static volatile long steps;

static KPROF_UNTRACED void count_step(int signal)
{
    (void)signal;
    steps++;
}

static KPROF_UNTRACED __attribute__((noipa)) void toggle_stepping(void)
{
    __asm__ volatile("pushf; xorl %0, (%%rsp); popf" : : "i"(TRAP_FLAG) : "memory");
}

/* The least of several tries is one in which no buffer was changed and no clock was reread. */
static KPROF_UNTRACED long least_steps(long calls)
{
    long least = 1L << 30;

    for (int attempt = 0; attempt < 9; attempt++) {
        steps = 0;
        toggle_stepping();
        call_loops[0](ONE_CALLEE, calls);
        toggle_stepping();
        least = steps < least ? steps : least;
    }
    return least;
}

int main(void)
{
    signal(SIGTRAP, count_step);
    printf("%f\n", (double)(least_steps(2L * CALLS) - least_steps(CALLS)) / CALLS);
    return 0;
}

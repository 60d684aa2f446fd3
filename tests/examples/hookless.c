/* A trace of switches, interrupts and marks, from a kernel with no hooks. */
#include "../../qemu/examples/example.h"
#include "microsecond.h"

static __attribute__((noinline)) void spend(volatile int microseconds)
{
    for (; microseconds > 0; microseconds--)
        microsecond();
}

void workload(void)
{
    kprof_thread_name(1, "first");
    kprof_thread_name(2, "second");
    kprof_trap_name(KPROF_INTERRUPT, 24, "uart");
    for (unsigned round = 0; round < 5; round++) {
        kprof_thread_switch(1);
        spend(300);
        kprof_trap_enter(KPROF_INTERRUPT, 24, 0, 0);
        spend(100);
        kprof_trap_leave();
        kprof_thread_switch(2);
        kprof_mark("round", round);
        spend(600);
    }
    kprof_thread_switch(0);
}

/* Known amounts of each ready-made measure. Under icount, an instruction takes a nanosecond. */
#include "../../qemu/examples/example.h"
#include "microsecond.h"

#define KEPT static __attribute__((noinline))

static char hot_lock, quiet_locks[10], doorbell, queue;
static volatile int sink;

KEPT void spend(volatile int microseconds)
{
    for (; microseconds > 0; microseconds--)
        microsecond();
}

/* Its last act is the bill, which must not be a tail call. */
KEPT void allocate(unsigned bytes)
{
    kprof_alloc(bytes);
}

KEPT void wants_little(void)
{
    allocate(24);
    sink = 1;
}

KEPT void wants_much(void)
{
    allocate(1000);
    sink = 2;
}

KEPT void wait_for(const char *lock, int microseconds)
{
    kprof_u64 wait = kprof_lock_wait();

    spend(microseconds);
    kprof_lock_acquired(wait, lock);
}

KEPT void masks_for(int microseconds)
{
    kprof_irq_off();
    spend(microseconds);
    kprof_irq_on();
}

KEPT void masks_long(void)
{
    masks_for(800);
    sink = 3;
}

/* Threads 1 and 2 take turns on one stack. */
KEPT void sleeps_on(const char *object)
{
    kprof_thread_block(1, object);
    kprof_thread_switch(2);
    spend(2000);
    kprof_thread_wake(1);
    spend(500);
    kprof_thread_exit();
    kprof_thread_switch(1);
}

void workload(void)
{
    kprof_stop();
    kprof_reset();
    kprof_thread_name(1, "sleeper");
    kprof_key_name((uintfptr_t)&queue, "the queue");
    if (kprof_choose_measures("alloc,lock,irqoff,offcpu") != 0 || kprof_start(KPROF_MEASURES) != 0)
        return;
    for (int round = 0; round < 10; round++) {
        wants_little();
        wait_for(&hot_lock, 400);
        wait_for(&quiet_locks[round], 2);
        masks_for(50);
    }
    wants_much();
    masks_long();
    sleeps_on(&doorbell);
    sleeps_on(&queue);
    sink = 4;
}

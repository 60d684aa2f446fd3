/* Workloads whose measures are known. `kbench extra N` runs the Nth. */
#include "kernel.h"
#include "known.h"

#define QUIET_LOCKS 10
#define TURNS 40

static struct spinlock hot_lock, quiet_locks[QUIET_LOCKS], bell_lock;
static char doorbell, answer;
static uint64_t asleep_at;
static bool has_rung, has_answered;
static unsigned arrivals;

static struct kprof_measure packets = KPROF_MEASURE("packets", "bytes", "port", 0);

static KPROF_UNTRACED inline void spin_until(uint64_t start, unsigned microseconds)
{
    while (cycles() - start < cycles_hz / 1000 * microseconds / 1000)
        BURN(20);
}

KEPT void take_pages(int count)
{
    while (count--)
        page_free(page_alloc());
}

KEPT void takes_three(void)
{
    take_pages(3);
}

KEPT void takes_five(void)
{
    take_pages(5);
}

static long allocate(void)
{
    for (int round = 0; round < 100; round++) {
        takes_three();
        if (round % 4 == 0)
            takes_five();
    }
    return 0;
}

/* Returns the cycles that it took to get the lock. */
KEPT uint64_t hold(struct spinlock *lock, unsigned microseconds)
{
    bool were_on = irq_disable();
    uint64_t start = cycles(), taken;

    spin_lock(lock);
    taken = cycles();
    spin_until(taken, microseconds);
    spin_unlock(lock);
    if (were_on)
        irq_enable();
    return taken - start;
}

KEPT uint64_t uses_hot_lock(void)
{
    return hold(&hot_lock, 500);
}

KEPT void uses_quiet_locks(void)
{
    for (int index = 0; index < QUIET_LOCKS; index++)
        hold(&quiet_locks[index], 0);
}

/* In nanoseconds. */
static long contend(void)
{
    uint64_t waited = 0;

    for (int turn = 0; turn < TURNS; turn++) {
        waited += uses_hot_lock();
        uses_quiet_locks();
    }
    return (long)(waited * 1000000 / (cycles_hz / 1000));
}

KEPT void masks_for(unsigned microseconds)
{
    irq_disable();
    spin_until(cycles(), microseconds);
    irq_enable();
}

KEPT void masks_long(void)
{
    masks_for(800);
}

KEPT void masks_briefly(void)
{
    masks_for(50);
}

static long mask(void)
{
    for (int round = 0; round < 99; round++) {
        masks_briefly();
        if (round == 40)
            masks_long();
    }
    return 0;
}

KEPT void waits_for_bell(void)
{
    asleep_at = cycles();
    while (!has_rung)
        sleep_on(&doorbell, &bell_lock);
    has_answered = true;
    wakeup(&answer);
}

/* The other sleeps for 20 ms, and is then kept from the one CPU for 5 ms. */
KEPT void rings_bell(void)
{
    spin_until(asleep_at, 20000);
    has_rung = true;
    wakeup(&doorbell);
    spin_until(cycles(), 5000);
    while (!has_answered)
        sleep_on(&answer, &bell_lock);
}

static long ring_or_wait(void)
{
    spin_lock(&bell_lock);
    (arrivals++ ? rings_bell : waits_for_bell)();
    spin_unlock(&bell_lock);
    return 0;
}

KEPT void receive(unsigned bytes, unsigned port)
{
    kprof_bill(&packets, bytes, port);
}

/* 1 to 1000 bytes, on port 80 if that is even. */
static long send_packets(void)
{
    for (unsigned bytes = 1; bytes <= 1000; bytes++)
        receive(bytes, bytes % 2 ? 22 : 80);
    return 0;
}

long kbench_extra(long n)
{
    switch (n) {
    case 1:
        return allocate();
    case 2:
        return contend();
    case 3:
        return mask();
    case 4:
        return ring_or_wait();
    case 5:
        return kprof_measure_declare(&packets);
    default:
        return send_packets();
    }
}

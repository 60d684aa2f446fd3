/* Spinlocks, which keep interrupts off, and mutexes, which sleep. */
#include "kernel.h"

void spin_lock(struct spinlock *lock)
{
    bool were_on = irq_disable();
    struct cpu *cpu = this_cpu();

    if (cpu->irq_depth++ == 0)
        cpu->irq_were_on = were_on;
    if (__atomic_exchange_n(&lock->held, 1, __ATOMIC_ACQUIRE)) {
        kprof_u64 wait = kprof_lock_wait();

        while (__atomic_load_n(&lock->held, __ATOMIC_RELAXED) ||
               __atomic_exchange_n(&lock->held, 1, __ATOMIC_ACQUIRE))
            cpu_relax();
        kprof_lock_acquired(wait, lock);
    }
}

void spin_unlock(struct spinlock *lock)
{
    struct cpu *cpu = this_cpu();

    __atomic_store_n(&lock->held, 0, __ATOMIC_RELEASE);
    if (--cpu->irq_depth == 0 && cpu->irq_were_on)
        irq_enable();
}

void mutex_lock(struct mutex *mutex)
{
    kprof_u64 wait;

    spin_lock(&proc_lock);
    wait = mutex->held ? kprof_lock_wait() : 0;
    while (mutex->held)
        sleep_on(mutex, &proc_lock);
    mutex->held = true;
    spin_unlock(&proc_lock);
    kprof_lock_acquired(wait, mutex);
}

void mutex_unlock(struct mutex *mutex)
{
    spin_lock(&proc_lock);
    mutex->held = false;
    wakeup_locked(mutex);
    spin_unlock(&proc_lock);
}

/* Round-robin scheduling, with sleep and wakeup. proc_lock is held across every switch. */
#include "kernel.h"

struct spinlock proc_lock;
struct proc procs[PROCS_MAX];

static unsigned next_to_run;
static const char timer_channel;

static struct proc *pick_runnable(void)
{
    for (unsigned tried = 0; tried < PROCS_MAX; tried++) {
        struct proc *proc = &procs[next_to_run++ % PROCS_MAX];

        if (proc->state == PROC_RUNNABLE)
            return proc;
    }
    return NULL;
}

static void run_proc(struct cpu *cpu, struct proc *proc)
{
    proc->state = PROC_RUNNING;
    cpu->proc = proc;
    machine_activate(proc);
    fpu_restore(&proc->fpu);
    kprof_thread_switch((unsigned)proc->pid);
    context_switch(&cpu->scheduler_sp, proc->saved_sp);
    fpu_save(&proc->fpu);
    machine_activate(NULL);
    cpu->proc = NULL;
    if (proc->state == PROC_ZOMBIE && !proc->parent)
        proc->state = PROC_FREE;
}

void scheduler(void)
{
    struct cpu *cpu = this_cpu();

    for (;;) {
        struct proc *proc;

        spin_lock(&proc_lock);
        while ((proc = pick_runnable()))
            run_proc(cpu, proc);
        cpu->irq_were_on = false;
        spin_unlock(&proc_lock);
        kprof_irq_on();
        cpu_idle();
        kprof_irq_off();
    }
}

void sched_leave(enum proc_state state)
{
    struct proc *proc = this_proc();
    bool irq_were_on = this_cpu()->irq_were_on; /* the thread's, not the CPU's */

    proc->state = state;
    kprof_thread_switch(0);
    context_switch(&proc->saved_sp, this_cpu()->scheduler_sp);
    this_cpu()->irq_were_on = irq_were_on;
}

void sched_wake(struct proc *proc)
{
    proc->state = PROC_RUNNABLE;
    kprof_thread_wake((unsigned)proc->pid);
}

/* Wakes the sleepers whose time has come, and preempts this process if another can run. */
void sched_tick(void)
{
    uint64_t now = cycles();
    bool others_wait = false;

    spin_lock(&proc_lock);
    for (struct proc *proc = procs; proc < procs + PROCS_MAX; proc++) {
        if (proc->state == PROC_SLEEPING && proc->channel == &timer_channel && proc->wake_at <= now)
            sched_wake(proc);
        others_wait |= proc->state == PROC_RUNNABLE;
    }
    if (others_wait && this_proc())
        sched_leave(PROC_RUNNABLE);
    spin_unlock(&proc_lock);
}

/* Gives up the lock while asleep. It may return early, so call it in a loop. */
void sleep_on(const void *channel, struct spinlock *lock)
{
    struct proc *proc = this_proc();

    if (lock != &proc_lock) {
        spin_lock(&proc_lock);
        spin_unlock(lock);
    }
    proc->channel = channel;
    proc->phase++;
    kprof_thread_block((unsigned)proc->pid, channel);
    sched_leave(PROC_SLEEPING);
    proc->phase++;
    if (lock != &proc_lock) {
        spin_unlock(&proc_lock);
        spin_lock(lock);
    }
}

void sleep_ms(unsigned milliseconds)
{
    struct proc *proc = this_proc();

    spin_lock(&proc_lock);
    proc->wake_at = cycles() + cycles_hz / 1000 * milliseconds;
    do
        sleep_on(&timer_channel, &proc_lock);
    while (cycles() < proc->wake_at && !proc->signal);
    spin_unlock(&proc_lock);
}

void wakeup_locked(const void *channel)
{
    for (struct proc *proc = procs; proc < procs + PROCS_MAX; proc++)
        if (proc->state == PROC_SLEEPING && proc->channel == channel)
            sched_wake(proc);
}

void wakeup(const void *channel)
{
    spin_lock(&proc_lock);
    wakeup_locked(channel);
    spin_unlock(&proc_lock);
}

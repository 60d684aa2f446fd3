/* The life of a process. When the first one exits, the machine stops. */
#include "kernel.h"

static int last_pid;

static struct proc *proc_alloc(void)
{
    struct proc *proc = procs;

    spin_lock(&proc_lock);
    while (proc < procs + PROCS_MAX && proc->state != PROC_FREE)
        proc++;
    if (proc < procs + PROCS_MAX) {
        proc->state = PROC_NEW;
        proc->pid = ++last_pid;
        proc->signal = 0;
        proc->parent = NULL;
    } else {
        proc = NULL;
    }
    spin_unlock(&proc_lock);
    return proc;
}

static void proc_publish(struct proc *proc, enum proc_state state, struct proc *parent)
{
    spin_lock(&proc_lock);
    proc->parent = parent;
    proc->state = state;
    spin_unlock(&proc_lock);
}

void proc_start_first(void)
{
    struct proc *proc = proc_alloc();

    for (unsigned fd = 0; fd < 3; fd++)
        proc->files[fd] = file_console();
    fpu_init(&proc->fpu);
    proc->saved_sp = context_init(user_frame(proc));
    proc_publish(proc, PROC_RUNNABLE, NULL);
}

/* A new process starts here, with the scheduler's lock. Interrupts stay off until user mode. */
void proc_first_run(void)
{
    this_cpu()->irq_were_on = false;
    spin_unlock(&proc_lock);
    if (this_proc()->pid == 1)
        exec_first(this_proc());
    kprof_irq_on();
}

long proc_fork(void)
{
    struct proc *parent = this_proc(), *child = proc_alloc();
    int pid;

    if (!child)
        return -EAGAIN;
    if (!space_copy(&child->space, &parent->space)) {
        space_destroy(&child->space);
        proc_publish(child, PROC_FREE, NULL);
        return -ENOMEM;
    }
    for (unsigned fd = 0; fd < FILES_PER_PROC; fd++)
        child->files[fd] = parent->files[fd] ? file_share(parent->files[fd]) : NULL;
    child->uid = parent->uid;
    kprof_process_fork(&child->profil, &parent->profil, (unsigned)child->pid);
    memcpy(child->name, parent->name, sizeof child->name);
    kprof_thread_name((unsigned)child->pid, child->name);
    fpu_save(&child->fpu);
    *user_frame(child) = *user_frame(parent);
    frame_set_result(user_frame(child), 0);
    child->saved_sp = context_init(user_frame(child));
    pid = child->pid;
    proc_publish(child, PROC_RUNNABLE, parent);
    return pid;
}

/* The status is as wait reports it: an exit code shifted up by 8, or a signal. */
void proc_exit(int status)
{
    struct proc *proc = this_proc();
    struct space space = proc->space;

    if (proc->pid == 1) {
        disk_record_end(false, status);
        machine_power_off();
    }
    kprof_process_exit(&proc->profil);
    for (unsigned fd = 0; fd < FILES_PER_PROC; fd++)
        fd_close(fd);
    proc->space.root = NULL;
    machine_activate(proc);
    space_destroy(&space);

    spin_lock(&proc_lock);
    for (struct proc *child = procs; child < procs + PROCS_MAX; child++) {
        if (child->state == PROC_FREE || child->parent != proc)
            continue;
        child->parent = NULL;
        if (child->state == PROC_ZOMBIE)
            child->state = PROC_FREE;
    }
    proc->status = status;
    proc->phase++;
    if (proc->parent)
        wakeup_locked(proc->parent);
    kprof_thread_exit();
    sched_leave(PROC_ZOMBIE);
    panic("a dead process ran");
}

/* Returns the pid of a child that has ended, 0 if all still run, or -ECHILD. */
static long reap_child(int pid, int *status)
{
    long result = -ECHILD;

    for (struct proc *child = procs; child < procs + PROCS_MAX; child++) {
        if (child->state == PROC_FREE || child->parent != this_proc() ||
            (pid > 0 && child->pid != pid))
            continue;
        if (child->state == PROC_ZOMBIE) {
            child->state = PROC_FREE;
            *status = child->status;
            return child->pid;
        }
        result = 0;
    }
    return result;
}

long proc_wait(int pid, uintptr_t status_address)
{
    long result;
    int status = 0;

    spin_lock(&proc_lock);
    while ((result = reap_child(pid, &status)) == 0 && !this_proc()->signal)
        sleep_on(this_proc(), &proc_lock);
    spin_unlock(&proc_lock);
    if (result > 0 && status_address && copy_to_user(status_address, &status, sizeof status))
        return -EFAULT;
    return result ? result : -EINTR;
}

/* Every signal is fatal. The victim ends on its way back to user mode. */
long proc_kill(int pid, int signal)
{
    long result = -ESRCH;

    if (signal < 0 || signal > 0x7e)
        return -EINVAL;
    spin_lock(&proc_lock);
    for (struct proc *proc = procs; proc < procs + PROCS_MAX; proc++) {
        if (proc->state == PROC_FREE || proc->pid != pid)
            continue;
        result = this_proc()->uid == 0 || this_proc()->uid == proc->uid ? 0 : -EPERM;
        if (result == 0 && signal) {
            proc->signal = signal;
            if (proc->state == PROC_SLEEPING)
                sched_wake(proc);
        }
    }
    spin_unlock(&proc_lock);
    return result;
}

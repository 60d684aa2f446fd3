/* What system calls, faults and the scheduler's tick do on every machine. */
#include "kernel.h"

static void enter_from_user(void)
{
    this_proc()->phase++;
    irq_enable();
}

static void leave_to_user(void)
{
    struct proc *proc = this_proc();

    if (proc->signal)
        proc_exit(proc->signal);
    if (kprof_process_is_profiled(&proc->profil))
        addupc_task(&proc->profil, 0, 0);
    irq_mask(); /* only for the few instructions of the return */
    proc->phase++;
}

void syscall_handler(struct frame *frame)
{
    enter_from_user();
    frame_set_result(frame, syscall_dispatch(frame));
    leave_to_user();
}

void page_fault(struct frame *frame, uintptr_t address, bool write)
{
    uintptr_t pte;

    if (!frame_is_user(frame))
        panic("page fault at 0x%lx, pc 0x%lx", (unsigned long)address, (unsigned long)frame->pc);
    enter_from_user();
    pte = space_touch(&this_proc()->space, address, write);
    if (!pte) {
        printk("process %d: bad address 0x%lx, pc 0x%lx\n", this_proc()->pid,
               (unsigned long)address, (unsigned long)frame->pc);
        proc_exit(SIGNAL_SEGV);
    }
    leave_to_user();
    machine_map_page(address, pte);
}

void bad_trap(struct frame *frame, unsigned number)
{
    if (!frame_is_user(frame))
        panic("trap %u, pc 0x%lx", number, (unsigned long)frame->pc);
    enter_from_user();
    printk("process %d: trap %u, pc 0x%lx\n", this_proc()->pid, number, (unsigned long)frame->pc);
    proc_exit(SIGNAL_ILLEGAL);
}

void timer_tick(void)
{
    this_cpu()->ticks++;
    sched_tick();
}

void resume_user(struct frame *frame)
{
    if (frame_is_user(frame)) {
        enter_from_user();
        leave_to_user();
    }
}

/*
 * The profiling clock. Only CPU 0's interrupt handler touches the timer and the schedule, so
 * neither needs a lock. It passes each tick on to the other CPUs.
 */
#include <kprof/clock.h>
#include <kprof/kprof.h>

#include "kernel.h"

bool profclock_maskable;
volatile unsigned profclock_interrupts; /* on CPU 0 */

static unsigned wanted_hz, running_hz;
static unsigned periods;
static uint64_t driven_at;
static struct kprof_pacer pacer;

unsigned profclock_set_rate(unsigned hz)
{
    __atomic_store_n(&wanted_hz, hz, __ATOMIC_SEQ_CST);
    proftimer_signal_first_cpu();
    return hz;
}

/* After a stretch in which its interrupt was ignored. */
void profclock_rearm(void)
{
    if (__atomic_load_n(&wanted_hz, __ATOMIC_SEQ_CST) ||
        __atomic_load_n(&running_hz, __ATOMIC_RELAXED))
        proftimer_signal_first_cpu();
}

static KPROF_UNTRACED void profclock_drive(void)
{
    unsigned hz = __atomic_load_n(&wanted_hz, __ATOMIC_SEQ_CST), passed;
    uint64_t now = cycles();

    profclock_interrupts++;
    if (hz != running_hz) {
        running_hz = hz;
        if (hz)
            kprof_pacer_start(&pacer, cycles_hz, hz, now);
        else
            proftimer_stop();
    }
    if (!hz)
        return;
    passed = kprof_pacer_advance(&pacer, now);
    __atomic_store_n(&periods, periods + passed, __ATOMIC_RELEASE);
    if (passed && cpu_count > 1)
        proftimer_signal_other_cpus();
    driven_at = now = cycles();
    proftimer_arm(pacer.due > now ? pacer.due - now : 0);
}

/* A deep stack can take a period to sample. The same stack would then be sampled for ever. */
static KPROF_UNTRACED void profclock_let_work_go_on(void)
{
    uint64_t now = cycles(), spent = now - driven_at;

    if (running_hz && spent > pacer.period - pacer.period / 4 && pacer.due < now + pacer.period)
        proftimer_arm(pacer.period);
}

KPROF_UNTRACED void profclock_interrupt(struct frame *frame)
{
    struct cpu *cpu = this_cpu();
    struct kprof_registers registers = {0}, user_registers = {0};
    struct kprof_tick tick = {.pc = frame->pc, .cpu = cpu->id, .registers = &registers};
    unsigned passed;

    if (cpu->id == 0)
        profclock_drive();
    passed = __atomic_load_n(&periods, __ATOMIC_ACQUIRE) - cpu->profclock_periods;
    if (passed == 0)
        return;
    cpu->profclock_periods += passed;
    tick.missed = passed - 1;
    if (frame_is_user(frame))
        tick.state = KPROF_IN_USER;
    else if (frame->pc >= (uintptr_t)cpu_idle && frame->pc < (uintptr_t)cpu_idle_end)
        tick.state = KPROF_IN_IDLE;
    frame_read(frame, &registers);
    registers.stack_end = cpu->stack_end;
    /* Around a switch, cpu->proc is set while the scheduler's own stack is in use. */
    if (cpu->proc && (uintptr_t)frame - (uintptr_t)cpu->proc->stack < STACK_BYTES) {
        registers.stack_end = (uintptr_t)cpu->proc->stack + STACK_BYTES;
        profile_read_frame(user_frame(cpu->proc), &user_registers);
        /* Early and late in a stub, the user's frame pointer is in its register, not the frame. */
        if (registers.fp < USER_END)
            user_registers.fp = registers.fp;
        tick.process = &cpu->proc->profil;
        tick.thread = (unsigned)cpu->proc->pid;
        tick.user_pc = user_registers.pc;
        tick.user_registers = &user_registers;
    }
    registers.stack_start = registers.stack_end - STACK_BYTES;
    /* Halfway through a switch, the frame pointer is still the other stack's. */
    if (frame->pc >= (uintptr_t)context_switch && frame->pc < (uintptr_t)context_switch_end)
        registers.fp = 0;
    kprof_sample(&tick);
    if (cpu->id == 0)
        profclock_let_work_go_on();
    /* This handler may be an NMI's, so an ordinary interrupt has to apply the queued tick. */
    if (tick.state == KPROF_IN_USER && tick.process && kprof_process_is_profiled(tick.process))
        interrupt_self();
}

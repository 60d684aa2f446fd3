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

/* Not by memset, which would then do work that no sample can see. */
static KPROF_UNTRACED void clear_tick(struct kprof_tick *tick)
{
    typedef uintptr_t __attribute__((may_alias)) any_word;

    for (size_t index = 0; index < sizeof *tick / sizeof(any_word); index++)
        ((volatile any_word *)tick)[index] = 0;
}

KPROF_UNTRACED void profclock_interrupt(struct frame *frame)
{
    struct cpu *cpu = this_cpu();
    struct kprof_registers registers = {0}, user_registers = {0};
    struct kprof_tick tick;
    unsigned passed;

    if (cpu->id == 0)
        profclock_drive();
    passed = __atomic_load_n(&periods, __ATOMIC_ACQUIRE) - cpu->profclock_periods;
    if (passed == 0)
        return;
    cpu->profclock_periods += passed;
    clear_tick(&tick);
    tick.cpu = cpu->id;
    tick.registers = &registers;
    tick.missed = passed - 1;
    frame_read(frame, &registers);
    frame_undo_delay(frame, &registers);
    tick.pc = registers.pc;
    if (registers.is_user)
        tick.state = KPROF_IN_USER;
    else if (tick.pc >= (uintptr_t)cpu_idle && tick.pc < (uintptr_t)cpu_idle_end)
        tick.state = KPROF_IN_IDLE;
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
    if (frame_is_user(frame) && tick.process && kprof_process_is_profiled(tick.process))
        interrupt_self();
}

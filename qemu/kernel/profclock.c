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
static struct kprof_pacer pacer;

unsigned profclock_set_rate(unsigned hz)
{
    __atomic_store_n(&wanted_hz, hz, __ATOMIC_SEQ_CST);
    proftimer_signal_first_cpu();
    return hz;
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
    now = cycles();
    proftimer_arm(pacer.due > now ? pacer.due - now : 0);
}

KPROF_UNTRACED void profclock_interrupt(struct frame *frame)
{
    struct cpu *cpu = this_cpu();
    struct kprof_tick tick = {.pc = frame->pc, .cpu = cpu->id};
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
    if (cpu->proc) {
        tick.process = &cpu->proc->profil;
        tick.user_pc = user_frame(cpu->proc)->pc;
    }
    kprof_sample(&tick);
    /* This handler may be an NMI's, so an ordinary interrupt has to apply the queued tick. */
    if (tick.state == KPROF_IN_USER && kprof_process_is_profiled(tick.process))
        interrupt_self();
}

/* Optional parts for building a profiling clock: a jittered schedule, and timer drivers. */
#ifndef KPROF_CLOCK_H
#define KPROF_CLOCK_H

#include "base.h"

KPROF_BEGIN_DECLS

/*
 * Anywhere. A random delay between half of `period` and one and a half, whose mean is `period`.
 * A timer that is set anew with it at each interrupt stays in step with nothing. period < 2^31.
 */
kprof_u32 kprof_jitter(kprof_u32 period);

/*
 * Cuts time into equal periods and picks one random instant in each, so that the mean rate is
 * exact and no periodic work can stay in step with the samples. Time is in the units of any
 * counter that only rises. One caller at a time, from anywhere.
 */
struct kprof_pacer {
    kprof_u64 due; /* when the next interrupt should come; the other fields are private */
    kprof_u64 period_start, period;
    kprof_u32 rate_hz, remainder, carried, random;
};

/* rate_hz must be between 1 and counter_hz. */
void kprof_pacer_start(struct kprof_pacer *pacer, kprof_u64 counter_hz, unsigned rate_hz,
                       kprof_u64 now);

/* Returns 0 if the interrupt is early. Otherwise moves `due` on, and returns 1 + periods missed. */
unsigned kprof_pacer_advance(struct kprof_pacer *pacer, kprof_u64 now);

/*
 * Anywhere. The cycle counter, widened to 64 bits. Every sample and event reads it; if a narrow one
 * can make a whole lap without either, call this from a timer. Needs KPROF_WITH_DURATION.
 */
kprof_u64 kprof_read_cycles(void);

/*
 * Cortex-M, privileged: a read_cycles for a SysTick that is also the system's tick, and so makes a
 * lap between any two. Call it in the tick's handler too. It counts laps by COUNTFLAG, so nothing
 * else may read SysTick's control register.
 */
kprof_u64 kprof_systick_cycles(void);

/*
 * x86: channel 0 of the 8254, which an I/O APIC can deliver as an NMI. It interrupts once,
 * after `counts` (limited to 1..65535). Stopping it brings one last interrupt.
 */
#define KPROF_PIT_HZ 1193182u
void kprof_pit_arm(kprof_u32 counts);
void kprof_pit_stop(void);

/*
 * x86, thread. Makes that channel periodic, and has the I/O APIC mapped at io_apic send it to every
 * CPU as an NMI; pin is 2 on most PCs. Every CPU must be ready for one. Returns the true rate, or 0
 * if the 8254 does not count, as on PCs that gate its clock.
 */
unsigned kprof_pit_start_nmi(volatile void *io_apic, unsigned pin, unsigned hz);

/*
 * riscv64, with KPROF_MACHINE_HARTS. Call it on each hart in machine mode, before that enters
 * supervisor mode. The hart then takes a sample about every `period` counts of the CLINT's mtime,
 * whatever the kernel masks. The kernel's code and data must be mapped at their physical addresses;
 * its stacks need not be.
 *
 * It takes over mtvec, mscratch and mtimecmp. If the kernel's tick came from those, give its period
 * too, and get it as the supervisor's software interrupt; else give 0. Returns 0, or KPROF_EINVAL
 * if the hart's number is too high or `period` is not between 1 and 2^31.
 */
int kprof_clint_start(volatile void *clint, kprof_u32 period, kprof_u32 tick_period);

/* powerpc: an MPIC global timer, given the mapped address of its registers. Also once. */
void kprof_mpic_timer_arm(volatile void *timer, kprof_u32 counts);
void kprof_mpic_timer_stop(volatile void *timer);

KPROF_END_DECLS

#endif

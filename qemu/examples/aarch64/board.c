/*
 * QEMU's virt, in EL1, with a GICv3. The physical timer stands for the kernel's tick, and the
 * virtual one takes the samples, at a higher priority. A kernel that masks interrupts by writing
 * KERNEL_MASK to ICC_PMR_EL1, rather than by DAIF, is then sampled in its masked code too.
 */
#include "../example.h"

#define DISTRIBUTOR_CONTROL (*(volatile unsigned *)0x08000000)
#define REDISTRIBUTOR(offset) (*(volatile unsigned *)(0x080a0000 + (offset)))
#define WAKER REDISTRIBUTOR(0x14)
#define GROUPS REDISTRIBUTOR(0x10080)
#define ENABLE REDISTRIBUTOR(0x10100)
#define PRIORITIES ((volatile unsigned char *)&REDISTRIBUTOR(0x10400))
#define UART ((volatile unsigned *)0x09000000) /* data, and at 6 the flags */

#define COUNTER_OVERFLOW 23
#define SAMPLE_TIMER 27
#define TICK_TIMER 30
#define SPURIOUS 1023

/* A lower number is more urgent. An interrupt comes if its priority is below the mask. */
#define SAMPLE_PRIORITY 0x20
#define KERNEL_MASK 0x80
#define TICK_PRIORITY 0xa0
#define NO_MASK 0xf0

#define READ(name)                                        \
    __extension__({                                       \
        kprof_u64 value;                                  \
        __asm__ volatile("mrs %0, " #name : "=r"(value)); \
        value;                                            \
    })
#define WRITE(name, value) __asm__ volatile("msr " #name ", %0; isb" : : "r"((kprof_u64)(value)))

extern char bintr[], eintr[];
void timer_interrupt(uintfptr_t pc, uintfptr_t sp, uintfptr_t fp, uintfptr_t lr);

static kprof_u32 sample_period, tick_period;

static __attribute__((noinline)) void tick(void)
{
    WRITE(cntp_tval_el0, tick_period);
}

KPROF_UNTRACED void timer_interrupt(uintfptr_t pc, uintfptr_t sp, uintfptr_t fp, uintfptr_t lr)
{
    unsigned number = (unsigned)READ(icc_iar1_el1);

    if (number == SPURIOUS)
        return;
    kprof_trap_enter(KPROF_INTERRUPT, number, 0, pc);
    if (number == SAMPLE_TIMER) {
#if KPROF_WITH_STACKS
        kprof_sample_stack(0, pc, sp, fp, lr, (uintfptr_t)stack_end);
#else
        (void)sp, (void)fp, (void)lr;
        profclock(1, 0, pc);
#endif
        WRITE(cntv_cval_el0, READ(cntv_cval_el0) + kprof_jitter(sample_period));
#if KPROF_WITH_PMU
    } else if (number == COUNTER_OVERFLOW) {
        kprof_pmu_interrupt(0, pc, sp, fp, lr, (uintfptr_t)stack_end);
#endif
    } else {
        /* Until its end, the GIC holds back all but the more urgent, so samples see handlers too.
         */
        __asm__ volatile("msr daifclr, #2" : : : "memory");
        tick();
        __asm__ volatile("msr daifset, #2" : : : "memory");
    }
    WRITE(icc_eoir1_el1, number);
    kprof_trap_leave();
}

#ifdef KPROF_CPU_SLOT
/* With -DKPROF_CPU_SLOT=tpidr_el1,8, as a kernel with several CPUs would. */
static uintfptr_t per_cpu[2];

static uintfptr_t *cpu_slot(unsigned cpu)
{
    (void)cpu;
    return &per_cpu[1];
}
#endif

#if KPROF_WITH_PATCHING
/* For -fpatchable-function-entry. There is one CPU, and its code can be written. */
static KPROF_UNTRACED int patch_text(void (*rewrite)(uintfptr_t alias))
{
    __asm__ volatile("msr daifset, #2" : : : "memory");
    rewrite(0);
    __asm__ volatile("isb; msr daifclr, #2" : : : "memory");
    return 0;
}
#endif

void board_init(struct kprof_config *config)
{
#if KPROF_WITH_PATCHING
    config->entry_sites = (struct kprof_section){entry_sites_start, entry_sites_end};
    config->patch_text = patch_text;
#endif
#ifdef KPROF_CPU_SLOT
    WRITE(tpidr_el1, per_cpu);
    config->cpu_slot = cpu_slot;
#endif
    config->bintr = (uintfptr_t)bintr;
    config->eintr = (uintfptr_t)eintr;
    config->cycles_hz = READ(cntfrq_el0);
    sample_period = (kprof_u32)config->cycles_hz / TIMER_HZ;
    tick_period = (kprof_u32)config->cycles_hz / 100;

    DISTRIBUTOR_CONTROL = 0x12; /* affinity routing, and group 1 */
    WAKER = 0;
    while (WAKER & 4)
        continue;
    GROUPS = ~0u;
    PRIORITIES[SAMPLE_TIMER] = SAMPLE_PRIORITY;
    PRIORITIES[TICK_TIMER] = TICK_PRIORITY;
    ENABLE = 1 << SAMPLE_TIMER | 1 << TICK_TIMER;
    WRITE(icc_sre_el1, 1);
    WRITE(icc_pmr_el1, NO_MASK);
    WRITE(icc_igrpen1_el1, 1);

    WRITE(cntv_tval_el0, sample_period);
    WRITE(cntv_ctl_el0, 1);
    tick();
    WRITE(cntp_ctl_el0, 1);
    __asm__ volatile("msr daifclr, #2");
}

#if KPROF_WITH_PMU
/* QEMU notices an overflow of its event counters only when it looks at the cycle counter. */
unsigned board_choose_events(struct kprof_pmu_event *cycles, struct kprof_pmu_event *instructions)
{
    cycles->selector = 0x11;
    instructions->selector = 0x08;
    WRITE(cntv_ctl_el0, 0);
    WRITE(cntp_ctl_el0, 0);
    PRIORITIES[COUNTER_OVERFLOW] = SAMPLE_PRIORITY;
    ENABLE = 1 << COUNTER_OVERFLOW;
    return 2;
}
#endif

void board_put(int character)
{
    while (UART[6] & 0x20)
        continue;
    UART[0] = (unsigned)character;
}

void board_power_off(void)
{
    __asm__ volatile("mov x0, %0; hvc #0" : : "r"(0x84000008ul) : "x0"); /* PSCI's SYSTEM_OFF */
}

/* QEMU's virt, in machine mode, with 32 or 64 bits: the CLINT's timer, and the serial port. */
#include "../example.h"

#define COUNTER_OVERFLOW 13
#define MTIME_HZ 10000000
#define MTIME (*(volatile kprof_u64 *)0x200bff8)
#define MTIMECMP (*(volatile kprof_u64 *)0x2004000)
#define UART ((volatile unsigned char *)0x10000000)
#define FINISHER (*(volatile unsigned *)0x100000)

extern char bintr[], eintr[];
void timer_interrupt(uintfptr_t pc, uintfptr_t sp, uintfptr_t fp, uintfptr_t ra);

KPROF_UNTRACED void timer_interrupt(uintfptr_t pc, uintfptr_t sp, uintfptr_t fp, uintfptr_t ra)
{
#if KPROF_WITH_PMU
    uintfptr_t cause;

    __asm__ volatile("csrr %0, mcause" : "=r"(cause));
    if (cause % 64 == COUNTER_OVERFLOW) {
        kprof_pmu_interrupt(0, pc, sp, fp, ra, (uintfptr_t)stack_end);
        return;
    }
#endif
    kprof_trap_enter(KPROF_INTERRUPT, 7, 0, pc);
#if KPROF_WITH_STACKS
    kprof_sample_stack(0, pc, sp, fp, ra, (uintfptr_t)stack_end);
#else
    (void)sp, (void)fp, (void)ra;
    profclock(1, 0, pc);
#endif
    MTIMECMP += kprof_jitter(MTIME_HZ / TIMER_HZ);
    kprof_trap_leave();
}

#ifndef KPROF_COUNTER
/* Slower than naming the counter, but it works for any. */
static KPROF_UNTRACED kprof_u64 read_cycles(void)
{
    uintfptr_t cycles; /* kprof counts the laps of a low half */

    __asm__ volatile("csrr %0, mcycle" : "=r"(cycles));
    return cycles;
}
#endif

#ifdef KPROF_CPU_SLOT
/* With -DKPROF_CPU_SLOT=8(tp), as a kernel with several harts would. */
static uintfptr_t per_cpu[4];

static uintfptr_t *cpu_slot(unsigned cpu)
{
    (void)cpu;
    return &per_cpu[8 / sizeof *per_cpu];
}
#endif

#if KPROF_WITH_PATCHING
/* For -fpatchable-function-entry. There is one CPU, and its code can be written. */
static KPROF_UNTRACED int patch_text(void (*rewrite)(uintfptr_t alias))
{
    __asm__ volatile("csrci mstatus, 8" : : : "memory");
    rewrite(0);
    /* That is fence.i, spelt so that it needs no Zifencei in -march. */
    __asm__ volatile(".word 0x100f; csrsi mstatus, 8" : : : "memory");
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
    __asm__ volatile("mv tp, %0" : : "r"(per_cpu));
    config->cpu_slot = cpu_slot;
#endif
    config->bintr = (uintfptr_t)bintr;
    config->eintr = (uintfptr_t)eintr;
#ifndef KPROF_COUNTER
    config->read_cycles = read_cycles;
#endif
    config->cycles_hz = 1000000000; /* under QEMU's icount */

    MTIMECMP = MTIME + MTIME_HZ / TIMER_HZ;
    __asm__ volatile("csrs mie, %0; csrsi mstatus, 8" : : "r"(0x80));
}

#if KPROF_WITH_PMU
/* Each make of CPU has its own numbers. These are QEMU's, where one overflow sets off both. */
unsigned board_choose_events(struct kprof_pmu_event *cycles, struct kprof_pmu_event *instructions)
{
    cycles->selector = 1;
    instructions->selector = 2;
    __asm__ volatile("csrc mie, %0" : : "r"(0x80));
    return 1;
}
#endif

void board_put(int character)
{
    while (!(UART[5] & 0x20))
        continue;
    UART[0] = (unsigned char)character;
}

void board_power_off(void)
{
    FINISHER = 0x5555;
}

/* A PC, in 32 or 64 bits: the 8254 timer as an NMI, and the first serial port. */
#include "../example.h"

#define IO_APIC ((volatile void *)0xfec00000)
#define UART 0x3f8

extern char bintr[], eintr[];
void timer_interrupt(uintfptr_t pc, uintfptr_t sp, uintfptr_t fp);

static void write_port(unsigned port, unsigned value)
{
    __asm__ volatile("outb %b0, %w1" : : "a"(value), "Nd"(port));
}

KPROF_UNTRACED void timer_interrupt(uintfptr_t pc, uintfptr_t sp, uintfptr_t fp)
{
    kprof_trap_enter(KPROF_INTERRUPT, 2, 0, pc);
    kprof_pit_arm(kprof_jitter(KPROF_PIT_HZ / TIMER_HZ));
#if KPROF_WITH_STACKS
    kprof_sample_stack(0, pc, sp, fp, 0, (uintfptr_t)stack_end);
#else
    (void)sp, (void)fp;
    profclock(1, 0, pc);
#endif
    kprof_trap_leave();
}

void board_init(struct kprof_config *config)
{
    config->bintr = (uintfptr_t)bintr;
    config->eintr = (uintfptr_t)eintr;
    config->cycles_hz = 1000000000; /* under QEMU's icount */
    config->rate_hz = kprof_pit_start_nmi(IO_APIC, 2, TIMER_HZ);
}

static unsigned char read_port(unsigned port)
{
    unsigned char value;

    __asm__ volatile("inb %w1, %0" : "=a"(value) : "Nd"(port));
    return value;
}

void board_put(int character)
{
    while (!(read_port(UART + 5) & 0x20))
        continue;
    write_port(UART, (unsigned)character);
}

void board_power_off(void)
{
    write_port(0x64, 0xfe); /* a reset, which ends QEMU */
}

/* The ppce500 board. The decrementer gives the tick; an MPIC timer is for profiling. */
#include <kprof/clock.h>

#include "kernel.h"

#define REGISTER(offset) (*(volatile uint32_t *)(CCSR + (offset)))
#define UART_DATA (*(volatile uint8_t *)(CCSR + 0x4500))
#define UART_STATUS (*(volatile uint8_t *)(CCSR + 0x4505))
#define MPIC_SIGNAL REGISTER(0x40040)
#define MPIC_TASK_PRIORITY REGISTER(0x40080)
#define MPIC_ACKNOWLEDGE REGISTER(0x400a0)
#define MPIC_END_OF_INTERRUPT REGISTER(0x400b0)
#define MPIC_CONFIGURATION REGISTER(0x41020)
#define MPIC_SIGNAL_VECTOR REGISTER(0x410a0)
#define MPIC_TIMER REGISTER(0x41100)
#define MPIC_TIMER_VECTOR REGISTER(0x41120)
#define MPIC_TIMER_DESTINATION REGISTER(0x41130)
#define MPIC_MASKED_TIMER_PERIOD REGISTER(0x41150)
#define RESET_CONTROL REGISTER(0xe00b0)

#define UART_RECEIVED 0x01
#define UART_CAN_SEND 0x20
#define MPIC_MIXED_MODE 0x20000000
#define MPIC_PROFCLOCK_VECTOR 1
#define MPIC_PRIORITY 0x80000
#define MPIC_HIGHEST_PRIORITY 15
#define RESET_REQUEST 2

/* QEMU's rates. */
#define TIMEBASE_HZ 400000000
#define MPIC_TIMER_HZ 25000000
#define TICK_CYCLES (TIMEBASE_HZ / TICK_HZ)

extern char boot[];

uint64_t cycles_hz = TIMEBASE_HZ;
static uint64_t next_tick[CPUS_MAX];

void board_init_cpu(void)
{
    MPIC_TASK_PRIORITY = 0;
}

KPROF_UNTRACED void board_hold_profclock(bool is_held)
{
    MPIC_TASK_PRIORITY = is_held ? MPIC_HIGHEST_PRIORITY : 0;
    (void)MPIC_TASK_PRIORITY; /* so that it has taken effect */
}

void machine_init(void)
{
    MPIC_CONFIGURATION = MPIC_MIXED_MODE;
    MPIC_SIGNAL_VECTOR = MPIC_PRIORITY | MPIC_PROFCLOCK_VECTOR;
    MPIC_TIMER_VECTOR = MPIC_PRIORITY | MPIC_PROFCLOCK_VECTOR;
    MPIC_TIMER_DESTINATION = 1;
}

void machine_start_silent_timer(unsigned hz)
{
    MPIC_MASKED_TIMER_PERIOD = MPIC_TIMER_HZ / hz;
}

/* The ePAPR spin table: 32 bytes for each CPU, beginning with a 64-bit entry address. */
void machine_start_cpu(struct cpu *cpu, void *stack_top)
{
    boot_stack_top = stack_top;
    boot_main = secondary_main;
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    ((volatile uint32_t *)SPIN_TABLE)[cpu->id * 8 + 1] = PHYSICAL(boot);
}

static KPROF_UNTRACED void defer(uintptr_t what)
{
    struct cpu *cpu;

    READ_CPU_FIELD(cpu, CPU_SELF);
    __atomic_fetch_or(&cpu->pending, what, __ATOMIC_RELAXED);
}

/* The decrementer has found the CPU masked. */
KPROF_UNTRACED void defer_tick(void)
{
    defer(PENDING_TICK);
    WRITE_SPR(SPR_DEC, TICK_CYCLES); /* in case cpu_relax is about to wait for this one */
}

void interrupt_self(void)
{
    defer(PENDING_TICK);
}

/* The decrementer: a tick, or the replay of an interrupt that found the CPU masked. */
void interrupt_handler(struct frame *frame)
{
    struct cpu *cpu = this_cpu();
    uint64_t now, *next = &next_tick[cpu->id];
    bool due;

    kprof_irq_off();
    park_if_asked();
    if (__atomic_exchange_n(&cpu->pending, 0, __ATOMIC_RELAXED) & PENDING_PROFCLOCK)
        profclock_interrupt(frame);
    now = cycles();
    due = now >= *next;
    if (due)
        *next = now - *next < TICK_CYCLES ? *next + TICK_CYCLES : now + TICK_CYCLES;
    WRITE_SPR(SPR_DEC, (uint32_t)(*next - now) + 1);
    if (due)
        timer_tick();
    resume_user(frame);
    kprof_irq_on();
}

void external_handler(struct frame *frame)
{
    if (MPIC_ACKNOWLEDGE != MPIC_PROFCLOCK_VECTOR)
        return;
    if (profclock_maskable && frame->was_masked)
        defer(PENDING_PROFCLOCK);
    else
        profclock_interrupt(frame);
    MPIC_END_OF_INTERRUPT = 0;
}

KPROF_UNTRACED void proftimer_arm(uint64_t delay)
{
    kprof_mpic_timer_arm(&MPIC_TIMER, (uint32_t)(delay / (TIMEBASE_HZ / MPIC_TIMER_HZ)) + 1);
}

void proftimer_stop(void)
{
    kprof_mpic_timer_stop(&MPIC_TIMER);
}

void proftimer_signal_first_cpu(void)
{
    MPIC_SIGNAL = 1;
}

KPROF_UNTRACED void proftimer_signal_other_cpus(void)
{
    MPIC_SIGNAL = (1u << cpu_count) - 2;
}

void uart_put(char byte)
{
    while (!(UART_STATUS & UART_CAN_SEND))
        continue;
    UART_DATA = (uint8_t)byte;
}

int uart_get(void)
{
    return UART_STATUS & UART_RECEIVED ? UART_DATA : -1;
}

/* QEMU, run with -no-reboot, exits. */
void machine_power_off(void)
{
    RESET_CONTROL = RESET_REQUEST;
    for (;;)
        __asm__ volatile("wait");
}

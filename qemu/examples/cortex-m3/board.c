/*
 * Arm's MPS2, linked with newlib: AN385 has a Cortex-M3, AN386 an M4 and AN505 an M33. Timer 1
 * stands for the kernel's tick, SysTick takes the samples, and timer 0 counts cycles. Where the
 * kernel has SysTick, sample from another timer.
 */
#include <stdint.h>

#include "../example.h"

#define REGISTERS(address) ((volatile uint32_t *)(address))
#if __ARM_ARCH >= 8 /* at their Secure addresses */
#define CLOCK_HZ 20000000
#define TIMER0 REGISTERS(0x50000000)
#define UART REGISTERS(0x50200000)
#define TIMER1_IRQ 4
#else
#define CLOCK_HZ 25000000
#define TIMER0 REGISTERS(0x40000000) /* control, value, reload, clear */
#define UART REGISTERS(0x40004000)   /* data, state, control, interrupt, divider */
#define TIMER1_IRQ 9
#endif
#define TIMER1 (TIMER0 + 0x400)
#define SYSTICK REGISTERS(0xe000e010) /* control, reload */
#define NVIC_ENABLE REGISTERS(0xe000e100)
#define RESET_CONTROL REGISTERS(0xe000ed0c)

/* Give another to see kprof_check object. */
#ifndef SYSTICK_CYCLES
#define SYSTICK_CYCLES (CLOCK_HZ / TIMER_HZ)
#endif

void timer1_interrupt(void);
void set_next_sample(void);

KPROF_UNTRACED void set_next_sample(void)
{
    SYSTICK[1] = kprof_jitter(SYSTICK_CYCLES) - 1;
}

/* A handler needs no marker: its return address tells kprof that it is one. */
void timer1_interrupt(void)
{
    TIMER1[3] = 1;
}

static KPROF_UNTRACED kprof_u64 read_cycles(void)
{
    return TIMER0[1];
}

volatile unsigned running_task;

static KPROF_UNTRACED unsigned current_thread(void)
{
    return running_task;
}

void board_init(struct kprof_config *config)
{
    config->current_thread = current_thread;
    config->read_cycles = read_cycles;
    config->cycles_hz = CLOCK_HZ;
    config->cycles_max = UINT32_MAX;
    config->cycles_count_down = 1;

    UART[4] = CLOCK_HZ / 115200;
    UART[2] = 1;
    TIMER0[2] = UINT32_MAX;
    TIMER0[0] = 1;
    SYSTICK[1] = SYSTICK_CYCLES - 1;
    SYSTICK[0] = 7;
    if (!KPROF_WITH_TIMING) { /* timing would need kprof_trap_enter ahead of the handler's hook */
        TIMER1[2] = CLOCK_HZ / 100;
        TIMER1[0] = 9;
        *NVIC_ENABLE = 1 << TIMER1_IRQ;
    }
}

void board_put(int character)
{
    while (UART[1] & 1)
        continue;
    UART[0] = (uint32_t)character;
}

void board_power_off(void)
{
    *RESET_CONTROL = 0x05fa0004; /* a reset, which ends QEMU */
}

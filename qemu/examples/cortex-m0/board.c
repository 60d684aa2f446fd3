/*
 * The micro:bit's nRF51, linked with newlib. Timer 1 stands for the kernel's tick, and timer 0
 * counts cycles. SysTick takes the samples; QEMU has one, but a real nRF51 needs timer 2 for that.
 */
#include <stdint.h>

#include "../example.h"

#define CLOCK_HZ 16000000
#define REGISTER(address) (*(volatile uint32_t *)(address))
#define SYSTICK_CONTROL REGISTER(0xe000e010)
#define SYSTICK_RELOAD REGISTER(0xe000e014)
#define NVIC_ENABLE REGISTER(0xe000e100)
#define RESET_CONTROL REGISTER(0xe000ed0c)
#define TIMER(number, offset) REGISTER(0x40008000 + 0x1000 * (number) + (offset))
#define UART(offset) REGISTER(0x40002000 + (offset))

enum timer_register {
    START = 0x000,
    CAPTURE = 0x040,
    HAS_MATCHED = 0x140,
    SHORTCUTS = 0x200,
    INTERRUPTS = 0x304,
    WIDTH = 0x508,
    PRESCALER = 0x510,
    COMPARE = 0x540
};

enum uart_register {
    START_SENDING = 0x008,
    HAS_SENT = 0x11c,
    ENABLE = 0x500,
    SEND = 0x51c
};

void timer1_interrupt(void);
void set_next_sample(void);

KPROF_UNTRACED void set_next_sample(void)
{
    SYSTICK_RELOAD = kprof_jitter(CLOCK_HZ / TIMER_HZ) - 1;
}

void timer1_interrupt(void)
{
    TIMER(1, HAS_MATCHED) = 0;
}

/* An interrupt between the two steps only makes the reading a little later. */
static KPROF_UNTRACED kprof_u64 read_cycles(void)
{
    TIMER(0, CAPTURE) = 1;
    return TIMER(0, COMPARE);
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

    UART(ENABLE) = 4;
    UART(START_SENDING) = 1;
    TIMER(0, WIDTH) = 3; /* 32 bits */
    TIMER(0, PRESCALER) = 0;
    TIMER(0, START) = 1;
    SYSTICK_RELOAD = CLOCK_HZ / TIMER_HZ - 1;
    SYSTICK_CONTROL = 7;
    if (!KPROF_WITH_TIMING) { /* timing would need kprof_trap_enter ahead of the handler's hook */
        TIMER(1, PRESCALER) = 4;
        TIMER(1, COMPARE) = CLOCK_HZ / 16 / 100;
        TIMER(1, SHORTCUTS) = 1; /* a match clears it */
        TIMER(1, INTERRUPTS) = 1 << 16;
        TIMER(1, START) = 1;
        NVIC_ENABLE = 1 << 9;
    }
}

void board_put(int character)
{
    UART(SEND) = (uint32_t)character;
    while (!UART(HAS_SENT))
        continue;
    UART(HAS_SENT) = 0;
}

void board_power_off(void)
{
    RESET_CONTROL = 0x05fa0004; /* a reset, which ends QEMU */
}

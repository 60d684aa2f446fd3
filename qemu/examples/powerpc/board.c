/* QEMU's ppce500: the decrementer, and the first serial port. */
#include "../example.h"

#define TIMEBASE_HZ 400000000
#define UART ((volatile unsigned char *)0xe0004500)
#define RESET_CONTROL (*(volatile unsigned *)0xe00e00b0)

#define WRITE_SPR(number, value) __asm__ volatile("mtspr " #number ", %0" : : "r"(value))

extern char bintr[], eintr[];
void timer_interrupt(uintfptr_t pc, uintfptr_t sp, uintfptr_t lr, uintfptr_t ctr);

KPROF_UNTRACED void timer_interrupt(uintfptr_t pc, uintfptr_t sp, uintfptr_t lr, uintfptr_t ctr)
{
    static struct kprof_registers registers = {.stack_start = (uintfptr_t)stack_start,
                                               .stack_end = (uintfptr_t)stack_end};
    static struct kprof_tick tick = {.registers = &registers};

    kprof_trap_enter(KPROF_INTERRUPT, 10, 0, pc);
    tick.pc = pc;
    registers.sp = registers.fp = sp;
    registers.link[0] = lr;
    registers.link[1] = ctr;
    kprof_sample(&tick);
    WRITE_SPR(54, kprof_jitter(TIMEBASE_HZ / TIMER_HZ)); /* DECAR: the next reload */
    WRITE_SPR(336, 0x08000000);                          /* TSR: acknowledge */
    kprof_trap_leave();
}

void board_init(struct kprof_config *config)
{
    config->bintr = (uintfptr_t)bintr;
    config->eintr = (uintfptr_t)eintr;
    config->cycles_hz = TIMEBASE_HZ;

    WRITE_SPR(54, TIMEBASE_HZ / TIMER_HZ); /* DECAR */
    WRITE_SPR(340, 0x04400000);            /* TCR: interrupt, and reload */
    WRITE_SPR(22, TIMEBASE_HZ / TIMER_HZ); /* DEC */
    __asm__ volatile("wrteei 1");
}

void board_put(int character)
{
    while (!(UART[5] & 0x20))
        continue;
    UART[0] = (unsigned char)character;
}

void board_power_off(void)
{
    RESET_CONTROL = 2;
}

/*
 * A trace on Arm's MPS2 with SysTick as the cycle counter, and timer 0 as the judge. With
 * IS_SYSTEM_TICK it makes a lap every 5,000 cycles. Otherwise it runs free, and timer 1 ticks.
 */
#include "kprof.h"

#define CLOCK_HZ 25000000
#define REGISTERS(address) ((volatile kprof_u32 *)(address))
#define SYSTICK REGISTERS(0xe000e010) /* control, reload, value */
#define TIMER0 REGISTERS(0x40000000)  /* control, value, reload, clear */
#define TIMER1 REGISTERS(0x40001000)
#define UART REGISTERS(0x40004000)
#define CALLS 20
#ifndef IS_SYSTEM_TICK
#define IS_SYSTEM_TICK 1
#endif

extern char text_start[], text_end[], stack_end[];
static kprof_u64 arena[4096];
static volatile unsigned ticks;

static KPROF_UNTRACED void put(int character)
{
    UART[0] = (kprof_u32)character;
}

static KPROF_UNTRACED kprof_u64 read_free_systick(void)
{
    return SYSTICK[2];
}

static KPROF_UNTRACED void tick(void)
{
    TIMER1[3] = 1;
    ticks++;
    kprof_read_cycles();
}

/* QEMU can sleep through a whole lap of the system's tick. */
static KPROF_UNTRACED void idle(void)
{
    if (!IS_SYSTEM_TICK)
        __asm__ volatile("wfi");
}

/* It ends with a tick pending, so a hook is the first to see that lap. */
static __attribute__((noinline)) void wait_for_ticks(unsigned count)
{
    unsigned start = ticks;

    __asm__ volatile("cpsie i" : : : "memory");
    while (ticks - start <= count)
        idle();
    __asm__ volatile("cpsid i" : : : "memory");
    while (IS_SYSTEM_TICK && !(*REGISTERS(0xe000ed04) & 1 << 26))
        continue;
}

KPROF_UNTRACED void boot(void)
{
    static const struct kprof_config config = {
        .arena = arena,
        .arena_bytes = sizeof arena,
        .text_start = (uintfptr_t)text_start,
        .text_end = (uintfptr_t)text_end,
        .empty_function = kprof_empty_function,
        .cycles_hz = CLOCK_HZ,
        .read_cycles = IS_SYSTEM_TICK ? kprof_systick_cycles : read_free_systick,
        .cycles_max = IS_SYSTEM_TICK ? 0 : 0xffffff,
        .cycles_count_down = !IS_SYSTEM_TICK,
    };
    kprof_u32 start;

    UART[4] = 16;
    UART[2] = 1;
    TIMER0[2] = ~0u;
    TIMER0[0] = 1;
    SYSTICK[1] = IS_SYSTEM_TICK ? 4999 : 0xffffff;
    SYSTICK[0] = IS_SYSTEM_TICK ? 7 : 5;
    TIMER1[2] = CLOCK_HZ / 10;
    TIMER1[0] = IS_SYSTEM_TICK ? 0 : 9;
    *REGISTERS(0xe000e100) = 1 << 9;
    kprof_init(&config);
    kprof_start(KPROF_TRACE);
    start = TIMER0[1];
    for (unsigned call = 0; call < CALLS; call++)
        wait_for_ticks(call);
    kprof_mark("cycles", start - TIMER0[1]);
    kprof_stop();
    kprof_print(put);
    *REGISTERS(0xe000ed0c) = 0x05fa0004; /* a reset, which ends QEMU */
}

__attribute__((section(".text.boot"), used)) static void (*const vectors[])(void) = {
    [0] = (void (*)(void))stack_end, [1] = boot, [15] = tick, [16 + 9] = tick};

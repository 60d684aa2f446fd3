/* SysTick as a cycle counter of 64 bits, while it is also the system's tick. */
#include "../../include/kprof/clock.h"
#include "../../kern/compiler.h"

#if KPROF_HAS_COUNTER

#define SYSTICK_CONTROL (*(volatile kprof_u32 *)0xe000e010)
#define SYSTICK_RELOAD (*(volatile kprof_u32 *)0xe000e014)
#define SYSTICK_VALUE (*(volatile kprof_u32 *)0xe000e018)

/* COUNTFLAG: the value has reached 0 since the register was last read. */
KPROF_INLINE kprof_u32 systick_take_lap(void)
{
    return SYSTICK_CONTROL >> 16 & 1;
}

static kprof_u64 systick_lap_start;
static kprof_u32 systick_elapsed;

/*
 * Interrupts are masked: reading COUNTFLAG clears it, so a handler that read the time before we had
 * added the wrap would be one period behind.
 */
KPROF_UNTRACED kprof_u64 kprof_systick_cycles(void)
{
    kprof_u32 mask, period, laps, value, elapsed;
    kprof_u64 now;

    mask = KPROF_ARCH_MASK();
    period = SYSTICK_RELOAD + 1;
    laps = systick_take_lap();
    value = SYSTICK_VALUE;
    if (systick_take_lap()) {
        laps++;
        value = SYSTICK_VALUE;
    }
    /* A value of 0 ends one lap until that is counted, and then begins the next. */
    elapsed = value == 0 && (laps || systick_elapsed == 0) ? 0 : period - value;
    systick_lap_start += laps * period;
    systick_elapsed = elapsed;
    now = systick_lap_start + elapsed;
    KPROF_ARCH_UNMASK(mask);
    return now;
}

#endif

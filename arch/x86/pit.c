/* Channel 0 of the 8254 timer as a profiling clock, on i386 and amd64. */
#include "../../include/kprof/clock.h"
#include "../../kern/compiler.h"

#define PIT_CHANNEL_0 0x40
#define PIT_COMMAND 0x43
#define PIT_LOW_THEN_HIGH 0x30
#define PIT_ONE_SHOT 0x00       /* mode 0 */
#define PIT_RATE_GENERATOR 0x04 /* mode 2: it repeats, so one lost interrupt ends nothing */

KPROF_INLINE void pit_write(kprof_u16 port, kprof_u8 value)
{
    __asm__ volatile("outb %0, %1" : : "a"(value), "Nd"(port));
}

KPROF_INLINE void pit_load(kprof_u8 mode, kprof_u32 counts)
{
    /* Writing the command makes the new count start at once, not after the current one. */
    pit_write(PIT_COMMAND, PIT_LOW_THEN_HIGH | mode);
    pit_write(PIT_CHANNEL_0, (kprof_u8)counts);
    pit_write(PIT_CHANNEL_0, (kprof_u8)(counts >> 8));
}

KPROF_UNTRACED void kprof_pit_arm(kprof_u32 counts)
{
    pit_load(PIT_RATE_GENERATOR, counts < 2 ? 2 : counts > 0xffff ? 0xffff : counts);
}

/* One last interrupt may follow. */
KPROF_UNTRACED void kprof_pit_stop(void)
{
    pit_load(PIT_ONE_SHOT, 1);
}

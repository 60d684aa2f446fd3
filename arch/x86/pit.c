/* Channel 0 of the 8254 timer as a profiling clock, on i386 and amd64. */
#include "../../include/kprof/clock.h"
#include "../../kern/compiler.h"

#if KPROF_WITH_CLOCK

#define PIT_CHANNEL_0 0x40
#define PIT_COMMAND 0x43
#define PIT_ONE_SHOT 0x30 /* channel 0, low byte then high, mode 0 */
#define PIT_PERIODIC 0x34 /* mode 2 */
#define PIT_LATCH 0x00
#define PIT_READS 10000 /* far more than fit in one count, even under emulation */

/* In words from the I/O APIC's base, and the two halves of a pin's entry. */
#define IO_APIC_SELECT 0
#define IO_APIC_WINDOW 4
#define IO_APIC_ROUTE(pin) (0x10 + 2 * (pin))
#define ROUTE_AS_NMI 0x400u
#define ROUTE_TO_ALL 0xff000000u

KPROF_INLINE void pit_write(kprof_u16 port, kprof_u8 value)
{
    __asm__ volatile("outb %0, %1" : : "a"(value), "Nd"(port));
}

KPROF_INLINE kprof_u32 pit_load(kprof_u8 mode, kprof_u32 least, kprof_u32 counts)
{
    counts = counts < least ? least : counts > 0xffff ? 0xffff : counts;
    pit_write(PIT_COMMAND, mode);
    pit_write(PIT_CHANNEL_0, (kprof_u8)counts);
    pit_write(PIT_CHANNEL_0, (kprof_u8)(counts >> 8));
    return counts;
}

KPROF_INLINE unsigned pit_read(void)
{
    kprof_u8 low, high;

    pit_write(PIT_COMMAND, PIT_LATCH);
    __asm__ volatile("inb %1, %0" : "=a"(low) : "Nd"((kprof_u16)PIT_CHANNEL_0));
    __asm__ volatile("inb %1, %0" : "=a"(high) : "Nd"((kprof_u16)PIT_CHANNEL_0));
    return (unsigned)high << 8 | low;
}

/* Some PCs have no 8254, and some stop its clock but let it be programmed. */
KPROF_INLINE int pit_is_counting(void)
{
    unsigned first = pit_read();

    for (unsigned reads = 0; reads < PIT_READS; reads++)
        if (pit_read() != first)
            return 1;
    return 0;
}

KPROF_UNTRACED void kprof_pit_arm(kprof_u32 counts)
{
    pit_load(PIT_ONE_SHOT, 1, counts);
}

KPROF_UNTRACED void kprof_pit_stop(void)
{
    kprof_pit_arm(1);
}

unsigned kprof_pit_start_nmi(volatile void *io_apic, unsigned pin, unsigned hz)
{
    volatile kprof_u32 *words = io_apic;
    kprof_u32 counts = pit_load(PIT_PERIODIC, 2, (KPROF_PIT_HZ + hz / 2) / (hz + !hz));

    if (!pit_is_counting())
        return 0;
    words[IO_APIC_SELECT] = IO_APIC_ROUTE(pin) + 1;
    words[IO_APIC_WINDOW] = ROUTE_TO_ALL;
    words[IO_APIC_SELECT] = IO_APIC_ROUTE(pin);
    words[IO_APIC_WINDOW] = ROUTE_AS_NMI;
    return (KPROF_PIT_HZ + counts / 2) / counts;
}

#endif

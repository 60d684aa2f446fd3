/* Sscofpmf, from machine mode, on counters 3 to 6. arch/arch.h explains each name. */
#ifndef KPROF_RISCV_PMU_H
#define KPROF_RISCV_PMU_H

#if KPROF_WITH_PMU

#define KPROF_PMU_INLINE static inline __attribute__((__unused__)) KPROF_UNTRACED

#define KPROF_CSR_MIE 0x304
#define KPROF_CSR_INHIBIT 0x320
#define KPROF_CSR_EVENT 0x323
#define KPROF_CSR_MIP 0x344
#define KPROF_CSR_EVENT_HIGH 0x723
#define KPROF_CSR_COUNTER 0xb03
#define KPROF_CSR_COUNTER_HIGH 0xb83
#define KPROF_OVERFLOW_INTERRUPT ((uintfptr_t)1 << 13)

/* Writes, sets or clears bits, and gives what was there. It needs no Zicsr in -march. */
#define KPROF_CSR_WRITE 1
#define KPROF_CSR_SET 2
#define KPROF_CSR_CLEAR 3
#define KPROF_CSR(operation, number, value)                           \
    __extension__({                                                   \
        uintfptr_t kprof_was;                                         \
        __asm__ volatile(".insn i 0x73, %2, %0, %z1, %3"              \
                         : "=r"(kprof_was)                            \
                         : "rJ"((uintfptr_t)(value)), "i"(operation), \
                           "i"(((number) ^ 0x800) - 0x800)            \
                         : "memory");                                 \
        kprof_was;                                                    \
    })

/* A register's number is part of the instruction. */
#define KPROF_CSR_OF(index, operation, first, value)           \
    ((index) == 0   ? KPROF_CSR(operation, first, value)       \
     : (index) == 1 ? KPROF_CSR(operation, (first) + 1, value) \
     : (index) == 2 ? KPROF_CSR(operation, (first) + 2, value) \
                    : KPROF_CSR(operation, (first) + 3, value))

/* Without the extension, the interrupt cannot be enabled. A missing counter reads zero. */
KPROF_PMU_INLINE int kprof_pmu_has_counter(unsigned index, kprof_u64 selector)
{
    (void)selector;
    (void)KPROF_CSR(KPROF_CSR_SET, KPROF_CSR_MIE, KPROF_OVERFLOW_INTERRUPT);
    if (!(KPROF_CSR(KPROF_CSR_SET, KPROF_CSR_MIE, 0) & KPROF_OVERFLOW_INTERRUPT))
        return 0;
    (void)KPROF_CSR_OF(index, KPROF_CSR_WRITE, KPROF_CSR_COUNTER, 1);
    return KPROF_CSR_OF(index, KPROF_CSR_SET, KPROF_CSR_COUNTER, 0) != 0;
}

/* Another counter's overflow interrupts only once. */
KPROF_PMU_INLINE void kprof_pmu_silence_all(void)
{
}

KPROF_PMU_INLINE void kprof_pmu_acknowledge(void)
{
    (void)KPROF_CSR(KPROF_CSR_CLEAR, KPROF_CSR_MIP, KPROF_OVERFLOW_INTERRUPT);
}

KPROF_PMU_INLINE void kprof_pmu_pause(unsigned count)
{
    (void)KPROF_CSR(KPROF_CSR_SET, KPROF_CSR_INHIBIT, ((1u << count) - 1) << 3);
}

KPROF_PMU_INLINE void kprof_pmu_resume(unsigned count)
{
    (void)KPROF_CSR(KPROF_CSR_CLEAR, KPROF_CSR_INHIBIT, ((1u << count) - 1) << 3);
}

/*
 * Writing the selector clears its top bit, which says that the counter has overflowed. With 32
 * bits, the counter has no event while it is half written.
 */
KPROF_PMU_INLINE void kprof_pmu_arm(unsigned index, kprof_u64 selector, kprof_u32 events)
{
#if __SIZEOF_POINTER__ == 4
    (void)KPROF_CSR_OF(index, KPROF_CSR_WRITE, KPROF_CSR_EVENT, 0);
    (void)KPROF_CSR_OF(index, KPROF_CSR_WRITE, KPROF_CSR_EVENT_HIGH, selector >> 32);
    (void)KPROF_CSR_OF(index, KPROF_CSR_WRITE, KPROF_CSR_COUNTER_HIGH, ~0u);
#endif
    (void)KPROF_CSR_OF(index, KPROF_CSR_WRITE, KPROF_CSR_EVENT, selector);
    (void)KPROF_CSR_OF(index, KPROF_CSR_WRITE, KPROF_CSR_COUNTER, 0 - (uintfptr_t)events);
}

/* Event 0 is none. */
KPROF_PMU_INLINE void kprof_pmu_disarm(unsigned index, kprof_u64 selector)
{
    (void)selector;
    (void)KPROF_CSR(KPROF_CSR_CLEAR, KPROF_CSR_MIE, KPROF_OVERFLOW_INTERRUPT);
#if __SIZEOF_POINTER__ == 4
    (void)KPROF_CSR_OF(index, KPROF_CSR_WRITE, KPROF_CSR_EVENT_HIGH, 0);
#endif
    (void)KPROF_CSR_OF(index, KPROF_CSR_WRITE, KPROF_CSR_EVENT, 0);
}

KPROF_PMU_INLINE int kprof_pmu_has_overflowed(unsigned index, kprof_u64 selector, kprof_u32 *beyond)
{
    uintfptr_t top = KPROF_CSR_OF(
        index, KPROF_CSR_SET, __SIZEOF_POINTER__ == 4 ? KPROF_CSR_EVENT_HIGH : KPROF_CSR_EVENT, 0);

    (void)selector;
    *beyond = (kprof_u32)KPROF_CSR_OF(index, KPROF_CSR_SET, KPROF_CSR_COUNTER, 0);
    return (__INTPTR_TYPE__)top < 0;
}

#endif

#endif

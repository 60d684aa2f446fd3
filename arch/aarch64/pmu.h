/* The performance monitor of Armv8, from EL1. arch/arch.h explains each name. */
#ifndef KPROF_AARCH64_PMU_H
#define KPROF_AARCH64_PMU_H

#if KPROF_WITH_PMU

#define KPROF_PMU_INLINE static inline __attribute__((__unused__)) KPROF_UNTRACED
#define KPROF_PMU_READ(name)                                                 \
    __extension__({                                                          \
        kprof_u64 kprof_value;                                               \
        __asm__ volatile("mrs %0, " #name : "=r"(kprof_value) : : "memory"); \
        kprof_value;                                                         \
    })
#define KPROF_PMU_WRITE(name, value) \
    __asm__ volatile("msr " #name ", %0; isb" : : "r"((kprof_u64)(value)) : "memory")

#define KPROF_PMU_CYCLES 0x11 /* has a counter of its own, number 31 */
#define KPROF_PMCR_ENABLE 0x01u
#define KPROF_PMCR_DIVIDE 0x08u
#define KPROF_PMCR_LONG_CYCLES 0x40u
#define KPROF_PMCR_LONG_EVENTS 0x80u

KPROF_PMU_INLINE kprof_u64 kprof_pmu_bit(unsigned index, kprof_u64 selector)
{
    return (kprof_u64)1 << (selector == KPROF_PMU_CYCLES ? 31 : index);
}

/* Version 15 is a maker's own design. */
KPROF_PMU_INLINE int kprof_pmu_has_counter(unsigned index, kprof_u64 selector)
{
    kprof_u64 version = KPROF_PMU_READ(id_aa64dfr0_el1) >> 8 & 15;

    return version != 0 && version != 15 &&
           (selector == KPROF_PMU_CYCLES || index < (KPROF_PMU_READ(pmcr_el0) >> 11 & 31));
}

/* Reset leaves these unknown, and an overflow that no one clears would interrupt for ever. */
KPROF_PMU_INLINE void kprof_pmu_silence_all(void)
{
    KPROF_PMU_WRITE(pmintenclr_el1, ~0u);
    KPROF_PMU_WRITE(pmcntenclr_el0, ~0u);
    KPROF_PMU_WRITE(pmovsclr_el0, ~0u);
}

/* The request lasts until every overflow has been cleared. */
KPROF_PMU_INLINE void kprof_pmu_acknowledge(void)
{
}

/* This also has the cycle counter overflow at 64 bits, and the others at 32. */
KPROF_PMU_INLINE void kprof_pmu_pause(unsigned count)
{
    kprof_u64 cleared = KPROF_PMCR_ENABLE | KPROF_PMCR_DIVIDE | KPROF_PMCR_LONG_EVENTS;

    (void)count;
    KPROF_PMU_WRITE(pmcr_el0, (KPROF_PMU_READ(pmcr_el0) & ~cleared) | KPROF_PMCR_LONG_CYCLES);
}

KPROF_PMU_INLINE void kprof_pmu_resume(unsigned count)
{
    (void)count;
    KPROF_PMU_WRITE(pmcr_el0, KPROF_PMU_READ(pmcr_el0) | KPROF_PMCR_ENABLE);
}

/* A filter of zero counts in EL0 and EL1. */
KPROF_PMU_INLINE void kprof_pmu_arm(unsigned index, kprof_u64 selector, kprof_u32 events)
{
    if (selector == KPROF_PMU_CYCLES) {
        KPROF_PMU_WRITE(pmccfiltr_el0, 0);
        KPROF_PMU_WRITE(pmccntr_el0, 0 - (kprof_u64)events);
    } else {
        KPROF_PMU_WRITE(pmselr_el0, index);
        KPROF_PMU_WRITE(pmxevtyper_el0, selector);
        KPROF_PMU_WRITE(pmxevcntr_el0, 0 - events);
    }
    KPROF_PMU_WRITE(pmovsclr_el0, kprof_pmu_bit(index, selector));
    KPROF_PMU_WRITE(pmintenset_el1, kprof_pmu_bit(index, selector));
    KPROF_PMU_WRITE(pmcntenset_el0, kprof_pmu_bit(index, selector));
}

KPROF_PMU_INLINE void kprof_pmu_disarm(unsigned index, kprof_u64 selector)
{
    KPROF_PMU_WRITE(pmintenclr_el1, kprof_pmu_bit(index, selector));
    KPROF_PMU_WRITE(pmcntenclr_el0, kprof_pmu_bit(index, selector));
    KPROF_PMU_WRITE(pmovsclr_el0, kprof_pmu_bit(index, selector));
}

KPROF_PMU_INLINE int kprof_pmu_has_overflowed(unsigned index, kprof_u64 selector, kprof_u32 *beyond)
{
    if (!(KPROF_PMU_READ(pmovsclr_el0) & kprof_pmu_bit(index, selector)))
        return 0;
    if (selector == KPROF_PMU_CYCLES) {
        *beyond = (kprof_u32)KPROF_PMU_READ(pmccntr_el0);
    } else {
        KPROF_PMU_WRITE(pmselr_el0, index);
        *beyond = (kprof_u32)KPROF_PMU_READ(pmxevcntr_el0);
    }
    return 1;
}

#endif

#endif

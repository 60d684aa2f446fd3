/* Wide counts that any CPU or interrupt may add to, and that a reader never sees torn. */
#ifndef KPROF_COUNT_H
#define KPROF_COUNT_H

#include "compiler.h"

/* The most that one kprof_count_add may add. */
#define KPROF_COUNT_STEP_MAX 0x7fffffffu

/* The value of a 32-bit CPU's count, whose two words are described below. */
KPROF_INLINE kprof_u64 kprof_count_join(kprof_u32 low, kprof_u32 halves)
{
    halves += (halves ^ (low >> 31)) & 1;
    return (kprof_u64)halves << 31 | (low & 0x7fffffffu);
}

#if KPROF_WIDE

struct kprof_count {
    kprof_u64 value;
};

KPROF_INLINE void kprof_count_add(struct kprof_count *count, kprof_u32 step)
{
    KPROF_ADD(&count->value, step);
}

KPROF_INLINE void kprof_count_add_wide(struct kprof_count *count, kprof_u64 amount)
{
    KPROF_ADD(&count->value, amount);
}

KPROF_INLINE kprof_u64 kprof_count_read(const struct kprof_count *count)
{
    return KPROF_PEEK(&count->value);
}

KPROF_INLINE kprof_u32 kprof_count_low(const struct kprof_count *count)
{
    return (kprof_u32)KPROF_PEEK(&count->value);
}

/* Adds `step` if the count still holds `from`. */
KPROF_INLINE void kprof_count_raise(struct kprof_count *count, kprof_u64 from, kprof_u32 step)
{
    KPROF_SWAP_IF(&count->value, &from, from + step);
}

/* Zeroes the count and returns what it held. No concurrent addition is lost. */
KPROF_INLINE kprof_u64 kprof_count_take(struct kprof_count *count)
{
    return kprof_count_read(count) ? __atomic_exchange_n(&count->value, 0, __ATOMIC_RELAXED) : 0;
}

#else

/*
 * A count of 63 bits that needs only 32-bit atomics. `low` wraps freely, and `halves` counts the
 * changes of its top bit. So that bit should equal the low bit of `halves`. If it does not, a
 * writer has yet to add its carry, and the reader adds it to the result.
 */
struct kprof_count {
    kprof_u32 low, halves;
};

KPROF_HELPER void kprof_count_add(struct kprof_count *count, kprof_u32 step)
{
    kprof_u32 before = KPROF_ADD(&count->low, step);

    if (KPROF_UNLIKELY((before ^ (before + step)) >> 31))
        KPROF_ADD_AFTER(&count->halves, 1);
}

KPROF_INLINE kprof_u32 kprof_count_low(const struct kprof_count *count)
{
    return KPROF_PEEK(&count->low);
}

KPROF_INLINE void kprof_count_raise(struct kprof_count *count, kprof_u64 from, kprof_u32 step)
{
    kprof_u32 before = (kprof_u32)from;

    if (KPROF_SWAP_IF(&count->low, &before, before + step) && (before ^ (before + step)) >> 31)
        KPROF_ADD_AFTER(&count->halves, 1);
}

KPROF_HELPER kprof_u64 kprof_count_read(const struct kprof_count *count)
{
    kprof_u32 halves, low;

    do {
        halves = KPROF_ACQUIRE(&count->halves);
        low = KPROF_ACQUIRE(&count->low);
    } while (halves != KPROF_PEEK(&count->halves));
    return kprof_count_join(low, halves);
}

/*
 * Zeroes the count and returns what it held. It subtracts rather than stores, so that a carry
 * still owed cancels out. It must not overlap a read or another take.
 */
KPROF_HELPER kprof_u64 kprof_count_take(struct kprof_count *count)
{
    for (;;) {
        kprof_u64 value = kprof_count_read(count);
        kprof_u32 low = (kprof_u32)value;

        if (value == 0)
            return 0;
        if (KPROF_SWAP_IF(&count->low, &low, 0)) {
            KPROF_ADD_AFTER(&count->halves, 0 - (kprof_u32)(value >> 31));
            return value;
        }
    }
}

/* Each 2^32 is two halves, which leaves the overlapping bit alone. The loop runs at most twice. */
KPROF_HELPER void kprof_count_add_wide(struct kprof_count *count, kprof_u64 amount)
{
    kprof_u32 rest = (kprof_u32)amount;

    if (KPROF_UNLIKELY(amount >> 32))
        KPROF_ADD_AFTER(&count->halves, (kprof_u32)(amount >> 32) * 2);
    for (; rest > KPROF_COUNT_STEP_MAX; rest -= KPROF_COUNT_STEP_MAX)
        kprof_count_add(count, KPROF_COUNT_STEP_MAX);
    kprof_count_add(count, rest);
}

#endif

#endif

/* The arena's tables for measures. Owners are as in arena.h. */
#ifndef KPROF_MEASURE_LAYOUT_H
#define KPROF_MEASURE_LAYOUT_H

#include "arena.h"

/* [C] throughout. A measure's number is its index here plus one. */
struct kprof_measure_slot {
    kprof_u32 flags;
    kprof_u32 has_run; /* since the last reset */
    char name[KPROF_LABEL_MAX + 1], unit[KPROF_LABEL_MAX + 1], key[KPROF_LABEL_MAX + 1];
};

/*
 * [A] throughout. A *bill* is one amount charged to a measure, such as one wait for a lock. A slot
 * sums the bills that have the same measure, stack and key.
 */
struct kprof_bill_slot {
    struct kprof_count count, sum;
    uintfptr_t max; /* see kprof_code_max */
    uintfptr_t key;
    kprof_u32 where;
    kprof_u32 link; /* 0 while free; KPROF_BILL_CLAIMED until `key` and `where` are set */
};
#define KPROF_BILL_CLAIMED 1

/* The `link` of a filled slot packs the measure's number, and the form of `where`. */
#define KPROF_BILL_LINK(measure, form) ((kprof_u32)(measure) << 16 | (form))
#define KPROF_BILL_MEASURE(link) ((link) >> 16)
#define KPROF_BILL_FORM(link) ((link)&0xffff)
enum kprof_bill_form {
    KPROF_AT_ORIGIN, /* an enum kprof_origin */
    KPROF_AT_NODE,   /* the node that would count a sample with that stack, from 1 */
    KPROF_AT_OFFSET  /* in an image, whose index is added to this */
};

#define KPROF_FIRST_BILL_LOSS KPROF_BILLS_UNSTACKED
#define KPROF_BILL_LOSSES (KPROF_MASKINGS_UNENDED + 1 - KPROF_FIRST_BILL_LOSS)

struct kprof_bill_table {
    struct kprof_count losses[KPROF_BILL_LOSSES]; /* [A] */
    struct kprof_bill_slot slots[];
};

/* [A] throughout. How many bills were of each size. */
struct kprof_histogram {
    struct kprof_bill_slot unplaced; /* those that found no slot */
    struct kprof_count buckets[];
};

/* Amounts of 2^KPROF_HISTOGRAM_RANGE and more share the last bucket. */
#define KPROF_HISTOGRAM_RANGE 40
#define KPROF_HISTOGRAM_BITS_MAX 6
#define KPROF_BUCKETS(bits) (((KPROF_HISTOGRAM_RANGE + 1u - (bits)) << (bits)) + 1)

/* Where the bills of one measure, stack and key go. It holds until a reset. */
struct kprof_account {
    struct kprof_bill_slot *slot;
    struct kprof_histogram *histogram;
};

/* A thread that waits, or a CPU. The host does not read these. See waits.c and masking.c. */
struct kprof_wait {
    kprof_u64 since;
    struct kprof_account accounts[2];
    kprof_u32 state, thread;
    kprof_u32 thread_gate, padding;
};

/*
 * A greatest amount must fit one word. With 32 bits, one of 2^31 or more keeps its top 25 bits, and
 * how far they were shifted. The order of amounts is that of their codes.
 */
KPROF_INLINE uintfptr_t kprof_code_max(kprof_u64 amount)
{
    kprof_u32 code = 0x80000000u;

    if (KPROF_WIDE || KPROF_LIKELY(amount < code))
        return (uintfptr_t)amount;
    for (; amount >> 25; amount >>= 1)
        code += 1u << 25;
    return code + (kprof_u32)amount;
}

KPROF_INLINE kprof_u64 kprof_decode_max(const struct kprof_arena *arena, uintfptr_t code)
{
    kprof_u64 amount = code % (1u << 25);

    if (arena->word_bytes == 8 || code < 0x80000000u)
        return code;
    for (unsigned shift = (unsigned)(code >> 25) % 64; shift; shift--)
        amount += amount;
    return amount;
}

#endif

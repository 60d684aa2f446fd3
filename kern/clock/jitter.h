/* Random periods, so that no loop stays in step with a sampler. */
#ifndef KPROF_JITTER_H
#define KPROF_JITTER_H

#include "../arena/root.h"

/* The top half of the product, within 2. Some CPUs would call libgcc for the whole of it. */
KPROF_INLINE kprof_u32 kprof_high_product(kprof_u32 a, kprof_u32 b)
{
    return (a >> 16) * (b >> 16) + ((a >> 16) * (b & 0xffff) >> 16) +
           ((a & 0xffff) * (b >> 16) >> 16);
}

/* Callers that race may draw the same number, which does no harm. */
KPROF_INLINE kprof_u32 kprof_random_period(kprof_u32 period)
{
    static kprof_u32 state;
    kprof_u32 random = KPROF_PEEK(&state) + KPROF_GOLDEN, half = period / 2;

    KPROF_POKE(&state, random);
    random = (random ^ random >> 16) * KPROF_GOLDEN;
    random = (random ^ random >> 15) * KPROF_GOLDEN;
    return period - half + kprof_high_product(random ^ random >> 16, 2 * half + 1);
}

#endif

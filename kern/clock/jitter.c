/* Random delays for a timer that is set anew at each interrupt. */
#include "../../include/kprof/clock.h"
#include "../arena/root.h"

/* The top half of the product, within 2. Some CPUs would call libgcc for the whole of it. */
KPROF_INLINE kprof_u32 high_product(kprof_u32 a, kprof_u32 b)
{
    return (a >> 16) * (b >> 16) + ((a >> 16) * (b & 0xffff) >> 16) +
           ((a & 0xffff) * (b >> 16) >> 16);
}

static kprof_u32 jitter_state;

/* Callers that race may draw the same number, which does no harm. */
KPROF_UNTRACED kprof_u32 kprof_jitter(kprof_u32 period)
{
    kprof_u32 random = KPROF_PEEK(&jitter_state) + KPROF_GOLDEN, half = period / 2;

    KPROF_POKE(&jitter_state, random);
    random = (random ^ random >> 16) * KPROF_GOLDEN;
    random = (random ^ random >> 15) * KPROF_GOLDEN;
    kprof_note_independent_clock();
    return period - half + high_product(random ^ random >> 16, 2 * half + 1);
}

/* The jittered schedule of the profiling clock. */
#include "../../include/kprof/clock.h"
#include "../arena/root.h"
#include "../divide.h"

#if KPROF_WITH_CLOCK

KPROF_INLINE void pick_instant(struct kprof_pacer *pacer)
{
    kprof_u32 random = pacer->random; /* Marsaglia's xorshift32 */

    random ^= random << 13;
    random ^= random >> 17;
    random ^= random << 5;
    pacer->random = random;
    pacer->due = pacer->period_start + (pacer->period * (random >> 8) >> 24);
}

void kprof_pacer_start(struct kprof_pacer *pacer, kprof_u64 counter_hz, unsigned rate_hz,
                       kprof_u64 now)
{
    pacer->period = kprof_divide(&counter_hz, rate_hz);
    pacer->remainder = (kprof_u32)counter_hz;
    pacer->rate_hz = rate_hz;
    pacer->carried = 0;
    pacer->period_start = now;
    pacer->random = (kprof_u32)now * KPROF_GOLDEN | 1;
    pick_instant(pacer);
}

KPROF_INLINE void skip_periods(struct kprof_pacer *pacer, kprof_u64 periods)
{
    kprof_u64 fractions = pacer->carried + periods * pacer->remainder;

    pacer->period_start += periods * pacer->period + kprof_divide(&fractions, pacer->rate_hz);
    pacer->carried = (kprof_u32)fractions;
}

KPROF_UNTRACED unsigned kprof_pacer_advance(struct kprof_pacer *pacer, kprof_u64 now)
{
    kprof_u64 periods = 0, step = 1;

    if (now < pacer->due)
        return 0;
    /* A period counts as missed only once it is over. Until then its sample is merely late. */
    do {
        kprof_u64 late;

        skip_periods(pacer, step);
        periods += step;
        late = now > pacer->period_start ? now - pacer->period_start : 0;
        step = kprof_divide(&late, pacer->period + (pacer->remainder != 0));
    } while (step);
    pick_instant(pacer);
    kprof_note_independent_clock();
    return periods < KPROF_COUNT_STEP_MAX ? (unsigned)periods : KPROF_COUNT_STEP_MAX;
}

#endif

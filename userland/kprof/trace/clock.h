/* Turns a run's cycles into nanoseconds since its first event, with no division. */
#ifndef CLOCK_H
#define CLOCK_H

#include "../../profile/measure.h"

#define TIME_MAX (1ull << 60) /* 36 years; keeps sums from wrapping */

struct clock {
    uint64_t first_cycle, cycles_max;
    uint64_t whole_ns, fraction_ns; /* of a cycle; the second in units of 2^-64 */
};

/* At an unknown rate, times stay cycles. */
static inline void set_clock_rate(struct clock *clock, uint64_t cycle_hz)
{
    uint64_t hz = cycle_hz ? cycle_hz : NANOSECOND_HZ;

    clock->whole_ns = NANOSECOND_HZ / hz;
    /* Rounded up, so that a whole number of nanoseconds comes out exactly. */
    clock->fraction_ns =
        (uint64_t)((((unsigned __int128)(NANOSECOND_HZ % hz) << 64) + hz - 1) / hz);
    clock->cycles_max = TIME_MAX / (clock->whole_ns + 1);
}

static inline uint64_t time_at(struct clock clock, uint64_t cycles)
{
    uint64_t since = cycles - clock.first_cycle;

    if (__builtin_expect(since > clock.cycles_max, 0))
        since = cycles < clock.first_cycle ? 0 : clock.cycles_max;
    return since * clock.whole_ns + (uint64_t)((unsigned __int128)since * clock.fraction_ns >> 64);
}

#endif

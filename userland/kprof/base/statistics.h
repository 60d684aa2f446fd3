/* How far sampled shares can be trusted, at 95% confidence. */
#ifndef STATISTICS_H
#define STATISTICS_H

#include <math.h>
#include <stdbool.h>

#define Z_95 1.959964

struct bounds {
    double low, high;
};

static inline double share_of(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

/* Wilson's interval, which unlike the usual one holds for shares near 0 and 1. */
static inline struct bounds share_bounds(double part, double whole)
{
    double z2 = Z_95 * Z_95, middle = (part + z2 / 2) / (whole + z2);
    double reach = Z_95 * sqrt(part * (1 - share_of(part, whole)) + z2 / 4) / (whole + z2);

    return (struct bounds){fmax(0, middle - reach), fmin(1, middle + reach)};
}

/* The two-proportion z-test. */
static inline bool is_within_noise(double old_part, double old_whole, double new_part,
                                   double new_whole)
{
    double pooled = share_of(old_part + new_part, old_whole + new_whole);

    return old_whole == 0 || new_whole == 0 ||
           fabs(new_part / new_whole - old_part / old_whole) <=
               Z_95 * sqrt(pooled * (1 - pooled) * (1 / old_whole + 1 / new_whole));
}

/* So many ticks, of which `rate` make one unit. */
struct quantity {
    double ticks, rate;
    bool is_sampled;
};

/*
 * Whether they could be the same number of units. One at least is sampled. Samples count as Poisson
 * events, so of two sampled sides each gets its rate's part of their sum. Half a sample is taken
 * off, as a few samples would otherwise seem to prove a change.
 */
static inline bool is_same_quantity(struct quantity a, struct quantity b)
{
    struct quantity sampled = a.is_sampled ? a : b, other = a.is_sampled ? b : a;
    double part = sampled.rate / (sampled.rate + other.rate);
    double expected = other.is_sampled ? (sampled.ticks + other.ticks) * part
                                       : other.ticks / other.rate * sampled.rate;
    double variance = other.is_sampled ? expected * (1 - part) : expected;

    return fabs(sampled.ticks - expected) - 0.5 <= Z_95 * sqrt(fmax(0, variance));
}

#endif

/* The spread of many durations, in bounded memory. Zeroed means empty. */
#ifndef HISTOGRAM_H
#define HISTOGRAM_H

#include <stdint.h>

/* Values below 64 have a bucket each. Above, each doubling has 32, so none is off by over 1/64. */
#define HISTOGRAM_BITS 5

struct histogram {
    uint64_t count, min, max;
    uint64_t *buckets; /* only those from the lowest in use to the highest */
    unsigned first, size;
};

void histogram_widen(struct histogram *histogram, unsigned bucket);

static inline void histogram_add(struct histogram *histogram, uint64_t value)
{
    unsigned shift = 63u - HISTOGRAM_BITS - (unsigned)__builtin_clzll(value | 1u << HISTOGRAM_BITS);
    unsigned bucket = (shift << HISTOGRAM_BITS) + (unsigned)(value >> shift);

    if (bucket - histogram->first >= histogram->size)
        histogram_widen(histogram, bucket);
    histogram->buckets[bucket - histogram->first]++;
    histogram->min = value < histogram->min ? value : histogram->min;
    histogram->max = value > histogram->max ? value : histogram->max;
    histogram->count++;
}

/* The least value that this percentage of them do not exceed. It must not be empty. */
uint64_t histogram_percentile(const struct histogram *histogram, unsigned percent);

void histogram_free(struct histogram *histogram);

#endif

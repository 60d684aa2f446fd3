#include "histogram.h"

#include <string.h>

#include "../../profile/memory.h"

#define OCTAVE (1u << HISTOGRAM_BITS)

void histogram_widen(struct histogram *histogram, unsigned bucket)
{
    struct histogram old = *histogram;
    unsigned first = bucket - bucket % OCTAVE, end = first + OCTAVE;

    if (old.size) {
        first = first < old.first ? first : old.first;
        end = end > old.first + old.size ? end : old.first + old.size;
    }
    histogram->first = first;
    histogram->size = end - first;
    histogram->buckets = allocate(histogram->size, sizeof *old.buckets);
    if (old.size)
        memcpy(histogram->buckets + (old.first - first), old.buckets,
               old.size * sizeof *old.buckets);
    else
        histogram->min = UINT64_MAX;
    free(old.buckets);
}

uint64_t histogram_percentile(const struct histogram *histogram, unsigned percent)
{
    uint64_t rank = (histogram->count * percent + 99) / 100, seen = 0, middle;
    unsigned bucket = histogram->first, shift;

    if (rank <= 1 || rank == histogram->count)
        return rank <= 1 ? histogram->min : histogram->max;
    while ((seen += histogram->buckets[bucket - histogram->first]) < rank)
        bucket++;
    shift = bucket < OCTAVE ? 0 : bucket / OCTAVE - 1;
    middle = ((uint64_t)(bucket - shift * OCTAVE) << shift) + (1ull << shift) / 2;
    return middle < histogram->min   ? histogram->min
           : middle > histogram->max ? histogram->max
                                     : middle;
}

void histogram_free(struct histogram *histogram)
{
    free(histogram->buckets);
}

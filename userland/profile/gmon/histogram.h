/* Which addresses each bin of a gmon.out stands for. Its writers differ, and do not sign it. */
#ifndef GMON_HISTOGRAM_H
#define GMON_HISTOGRAM_H

#include "../profile.h"

#define OPENOCD_BINS_MAX 131072
#define OPENOCD_STATED_HZ 100             /* from 0.5 to 0.10, whatever the rate was */
#define OPENOCD_FIRST_STATED_HZ 64000000u /* likewise, before 0.5 */

struct histogram_shape {
    uint64_t span, bins;
    uint32_t rate_hz;
    unsigned word_bytes;
    bool is_tagged; /* in GNU's format */
};

/* An address's bin is its offset / step * multiplier / divisor, and offsets end before `end`. */
struct binning {
    uint64_t step, multiplier, divisor, end;
    bool is_openocds; /* no other writer gives this shape */
};

/* The span must be below 2^32. Returns false if no writer gives so many bins. */
bool find_binning(struct histogram_shape shape, struct binning *binning);

/* The first offset that goes to this bin or a later one. */
uint64_t bin_start(const struct binning *binning, uint64_t bin);

/* Whether counts of 16 bits that were read as big-endian are evidently little-endian. */
bool are_counts_swapped(const struct profile *profile);

#endif

#include "histogram.h"

#define OLD_OPENOCD_BINS_MAX 16384
#define FIRST_OPENOCD_BINS_MAX 262144
#define PROFIL_SCALE_ONE 65536

/* Up to 0.7, the range includes its end, and the last bin holds that one address. */
static bool is_old_openocds(struct histogram_shape shape)
{
    uint64_t most = shape.rate_hz == OPENOCD_STATED_HZ         ? OLD_OPENOCD_BINS_MAX
                    : shape.rate_hz == OPENOCD_FIRST_STATED_HZ ? FIRST_OPENOCD_BINS_MAX
                                                               : 0;

    /* With bins of 2 or 4 bytes, another writer is far likelier. */
    return shape.bins > 1 && shape.bins == (shape.span < most ? shape.span + 1 : most) &&
           shape.span / 2 != shape.bins && shape.span != 4 * shape.bins;
}

/* glibc rounds its buffer up to whole words, and profil's scale is too coarse to follow that. */
static bool is_padded(struct histogram_shape shape)
{
    uint64_t word = shape.word_bytes;

    return shape.span % 4 == 0 && shape.span != 4 * shape.bins && shape.span > 2 * shape.bins &&
           2 * shape.bins == (shape.span / 2 + word - 1) / word * word;
}

bool find_binning(struct histogram_shape shape, struct binning *binning)
{
    bool may_be_openocds = shape.is_tagged && shape.word_bytes == 4;

    *binning = (struct binning){1, shape.bins, shape.span, shape.span, false};
    if (may_be_openocds && is_old_openocds(shape)) {
        *binning = (struct binning){1, shape.bins - 1, shape.span, shape.span + 1, true};
    } else if (may_be_openocds && shape.bins == OPENOCD_BINS_MAX && shape.span / 2 >= shape.bins) {
        binning->is_openocds = shape.span != 2 * shape.bins && shape.span != 4 * shape.bins;
    } else if (shape.is_tagged && is_padded(shape)) {
        float scale = (float)(2 * shape.bins) / (float)shape.span * PROFIL_SCALE_ONE;

        *binning = (struct binning){2, (uint64_t)scale, PROFIL_SCALE_ONE, shape.span, false};
    } else {
        binning->is_openocds = may_be_openocds && shape.span == 2 * shape.bins + 1;
    }
    return shape.bins <= binning->end;
}

uint64_t bin_start(const struct binning *binning, uint64_t bin)
{
    uint64_t start =
        (bin * binning->divisor + binning->multiplier - 1) / binning->multiplier * binning->step;

    return start < binning->end ? start : binning->end;
}

/* Most real counts are small, and only one large count in 256 is a multiple of 256. */
bool are_counts_swapped(const struct profile *profile)
{
    size_t small = 0, round = 0;

    EACH (sample, profile->samples) {
        small += sample->amount < 256;
        round += sample->amount % 256 == 0;
    }
    return round >= 2 && round > 4 * small + profile->samples.count / 16;
}

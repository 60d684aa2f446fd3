/*
 * gmon.out describes one ELF file. Whatever belongs to none of its functions is billed to a marker
 * symbol, so that totals stay right and no real function is blamed.
 */
#include "gmon_write.h"

#include "gmon_encode.h"

#define BIN_BYTES 2            /* the finest that gprof takes */
#define EMPTY_BINS_MAX 128     /* a longer gap starts a new histogram */
#define CALLS_MAX (1ull << 48) /* 65,536 records for one arc */

struct bin {
    uint64_t address, ticks;
};

struct writer {
    const struct profile *profile;
    const uint64_t *markers;
    uint32_t image, cpu, rate_hz;
    struct gmon_stream stream;
    struct gmon_omissions *omitted;
    VECTOR(struct bin) bins;
};

static void bill(struct writer *writer, uint64_t address, uint64_t ticks)
{
    if (ticks)
        PUSH(writer->bins, (struct bin){address - address % BIN_BYTES, ticks});
}

static void bill_marker(struct writer *writer, enum kprof_marker marker, uint64_t ticks)
{
    if (writer->markers[marker])
        bill(writer, writer->markers[marker], ticks);
    else
        writer->omitted->ticks = add_counts(writer->omitted->ticks, ticks);
}

static void collect_ticks(struct writer *writer)
{
    static const enum kprof_marker marker_of_counter[] = {
        [KPROF_TICKS_USER] = KPROF_MARKER_USER,       [KPROF_TICKS_IDLE] = KPROF_MARKER_IDLE,
        [KPROF_TICKS_OUTSIDE] = KPROF_MARKER_OUTSIDE, [KPROF_TICKS_MISSED] = KPROF_MARKER_MISSED,
        [KPROF_TICKS_BAD_CPU] = KPROF_MARKER_MISSED,
    };
    bool is_kernel = writer->image == KERNEL_IMAGE;

    EACH (sample, writer->profile->samples) {
        enum kprof_counter counter = sample_counter(writer->profile, sample);

        if (!is_on_cpu(sample->cpu, writer->cpu) || (sample->image != writer->image && !is_kernel))
            continue;
        if (is_kernel && counter != KPROF_COUNTERS && !writer->profile->images.items->is_user)
            bill_marker(writer, marker_of_counter[counter], sample->ticks);
        else if (sample->image != writer->image)
            bill_marker(writer, KPROF_MARKER_ELSEWHERE, sample->ticks);
        else if (sample->is_bin)
            bill(writer, sample->address + (sample->coarse_bytes - 1) / 2, sample->ticks);
        else if (sample->coarse_bytes)
            bill_marker(writer, is_kernel ? KPROF_MARKER_COARSE : KPROF_MARKER_ELSEWHERE,
                        sample->ticks);
        else
            bill(writer, sample->address, sample->ticks);
    }
    for (enum kprof_counter id = 0; is_kernel && id <= KPROF_TICKS_BAD_CPU; id++)
        bill_marker(writer, marker_of_counter[id],
                    profile_counter(writer->profile, writer->cpu, id));
}

static int compare_bins(const void *a, const void *b)
{
    return COMPARE(((const struct bin *)a)->address, ((const struct bin *)b)->address);
}

/* Returns the largest count. */
static uint64_t merge_bins(struct writer *writer)
{
    struct bin *bins = writer->bins.items;
    uint64_t largest = 0;
    size_t kept = 0;

    SORT(writer->bins, compare_bins);
    EACH (bin, writer->bins) {
        if (kept && bins[kept - 1].address == bin->address)
            bins[kept - 1].ticks = add_counts(bins[kept - 1].ticks, bin->ticks);
        else
            bins[kept++] = *bin;
        if (bins[kept - 1].ticks > largest)
            largest = bins[kept - 1].ticks;
    }
    writer->bins.count = kept;
    return largest;
}

/* gprof's sum for a bin wraps at 2^32. Beyond that, fewer ticks at a lower rate keep the seconds.
 */
static bool rescale_bins(struct writer *writer, uint64_t largest)
{
    uint64_t old_hz = writer->rate_hz, new_hz, carried = 0;

    if (largest <= UINT32_MAX)
        return true;
    new_hz = old_hz / (largest / (UINT32_MAX - 1) + 1);
    if (new_hz == 0)
        return false;
    EACH (bin, writer->bins) {
        carried += bin->ticks % old_hz * new_hz;
        bin->ticks = bin->ticks / old_hz * new_hz + carried / old_hz;
        carried %= old_hz;
    }
    writer->rate_hz = (uint32_t)new_hz;
    return true;
}

/* Repeats the record, which gprof sums, until the first bin is used up. */
static void put_run(struct writer *writer, struct bin *first, struct bin *last)
{
    uint64_t low = first->address, high = last->address + BIN_BYTES;

    do {
        struct bin *bin = first;

        gmon_put_histogram(&writer->stream, low, high, (uint32_t)((high - low) / BIN_BYTES),
                           writer->rate_hz);
        for (uint64_t address = low; address != high; address += BIN_BYTES) {
            uint16_t part = 0;

            if (address == bin->address) {
                part = bin->ticks < UINT16_MAX ? (uint16_t)bin->ticks : UINT16_MAX;
                bin++->ticks -= part;
            }
            gmon_put_bin(&writer->stream, part);
        }
    } while (first->ticks);
}

/* Only the neighbourhoods of samples are written, and a bin that needs repeating stands alone. */
static void put_histograms(struct writer *writer)
{
    struct bin *first = writer->bins.items, *end = first + writer->bins.count;

    while (first < end) {
        struct bin *last = first;

        while (last + 1 < end && last->ticks <= UINT16_MAX && last[1].ticks <= UINT16_MAX &&
               last[1].address - last->address <= (uint64_t)EMPTY_BINS_MAX * BIN_BYTES)
            last++;
        put_run(writer, first, last);
        first = last + 1;
    }
}

static uint64_t caller_address(const struct writer *writer, const struct arc *arc)
{
    static const enum kprof_marker marker_of_origin[KPROF_ORIGINS] = {
        [KPROF_FROM_SITE] = KPROF_MARKER_ELSEWHERE,  [KPROF_FROM_USER] = KPROF_MARKER_USER,
        [KPROF_FROM_TRAP] = KPROF_MARKER_BTRAP,      [KPROF_FROM_INTERRUPT] = KPROF_MARKER_BINTR,
        [KPROF_FROM_UNKNOWN] = KPROF_MARKER_OUTSIDE,
    };

    if (arc->origin == KPROF_FROM_SITE && arc->site_image == writer->image)
        return arc->site;
    return writer->markers[writer->image == KERNEL_IMAGE ? marker_of_origin[arc->origin]
                                                         : KPROF_MARKER_ELSEWHERE];
}

static bool put_arcs(struct writer *writer)
{
    EACH (arc, writer->profile->arcs) {
        bool enters = arc->image == writer->image;
        bool leaves_kernel = writer->image == KERNEL_IMAGE && arc->site_image == KERNEL_IMAGE;
        uint64_t site = caller_address(writer, arc);
        uint64_t callee = enters ? arc->callee : writer->markers[KPROF_MARKER_ELSEWHERE];

        if (!is_on_cpu(arc->cpu, writer->cpu) || (!enters && !leaves_kernel))
            continue;
        if (arc->calls > CALLS_MAX)
            return false;
        if (site && callee)
            gmon_put_arc(&writer->stream, site, callee, arc->calls);
        else
            writer->omitted->calls = add_counts(writer->omitted->calls, arc->calls);
    }
    return true;
}

const char *gmon_write(FILE *file, const struct profile *profile, uint32_t image, uint32_t cpu,
                       struct gmon_omissions *omitted)
{
    struct writer writer = {
        .profile = profile,
        .markers = profile->images.items[image].markers,
        .image = image,
        .cpu = cpu,
        .rate_hz = profile->rate_hz,
        .stream = {file, profile->target.word_bytes, profile->target.big_endian},
        .omitted = omitted,
    };
    const char *problem = NULL;

    *omitted = (struct gmon_omissions){0};
    collect_ticks(&writer);
    if (writer.bins.count && writer.rate_hz == 0) {
        problem = "the sampling rate is unknown; set rate_hz in the kernel's kprof_config";
    } else if (!rescale_bins(&writer, merge_bins(&writer))) {
        problem = "a sample count is too large for gprof";
    } else {
        /* gprof prints no flat profile without a histogram. */
        if (writer.bins.count == 0) {
            PUSH(writer.bins, (struct bin){profile->images.items[image].start & ~1ull, 0});
            writer.rate_hz += writer.rate_hz == 0;
        }
        gmon_put_header(&writer.stream);
        put_histograms(&writer);
        if (!put_arcs(&writer))
            problem = "a call count is too large for gprof";
    }
    free(writer.bins.items);
    return problem;
}

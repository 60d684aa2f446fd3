/*
 * gmon.out describes one ELF file. Whatever belongs to none of its functions is billed to a marker
 * symbol, so that totals stay right and no real function is blamed.
 */
#include "gmon_write.h"

#include "../gmon_encode.h"

#define BIN_BYTES 2            /* the finest that gprof takes */
#define EMPTY_BINS_MAX 128     /* a longer gap starts a new histogram */
#define CALLS_MAX (1ull << 48) /* 65,536 records for one arc */

#define MIRRORED_LENGTH 0x00010100u

#define TIMED_BIN_WANTED (1u << 24) /* 256 records */
#define TIMED_BIN_MAX (1u << 28)    /* 4,096, if the time per call needs them */
#define TIMED_HZ_MIN 1000           /* gprof prints hundredths of a second */

struct bin {
    uint64_t address, ticks;
};
typedef VECTOR(struct bin) bin_list;

struct writer {
    const struct profile *profile;
    const uint64_t *markers;
    const struct measure *measure;
    struct gmon_choice choice;
    uint32_t rate_hz;
    char unit[KPROF_LABEL_MAX + 2];
    struct gmon_stream stream;
    struct gmon_omissions *omitted;
    bin_list bins;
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
        writer->omitted->amount = add_counts(writer->omitted->amount, ticks);
}

static void collect_ticks(struct writer *writer)
{
    static const enum kprof_marker marker_of_counter[] = {
        [KPROF_TICKS_USER] = KPROF_MARKER_USER,       [KPROF_TICKS_IDLE] = KPROF_MARKER_IDLE,
        [KPROF_TICKS_OUTSIDE] = KPROF_MARKER_OUTSIDE, [KPROF_TICKS_MISSED] = KPROF_MARKER_MISSED,
        [KPROF_TICKS_BAD_CPU] = KPROF_MARKER_MISSED,
    };
    bool is_kernel = writer->choice.image == KERNEL_IMAGE;

    EACH (sample, writer->profile->samples) {
        enum kprof_counter counter = sample_counter(writer->profile, sample);

        if (sample->measure != writer->choice.measure ||
            !is_on_cpu(sample->cpu, writer->choice.cpu) ||
            (sample->image != writer->choice.image && !is_kernel))
            continue;
        if (is_kernel && counter != KPROF_COUNTERS && !writer->profile->images.items->is_user)
            bill_marker(writer, marker_of_counter[counter], sample->amount);
        else if (sample->image != writer->choice.image)
            bill_marker(writer, KPROF_MARKER_ELSEWHERE, sample->amount);
        else if (sample->is_bin)
            bill(writer, sample->address + (sample->coarse_bytes - 1) / 2, sample->amount);
        else if (sample->coarse_bytes)
            bill_marker(writer, is_kernel ? KPROF_MARKER_COARSE : KPROF_MARKER_ELSEWHERE,
                        sample->amount);
        else
            bill(writer, sample->address, sample->amount);
    }
    if (writer->choice.measure != TIME_MEASURE)
        return;
    for (enum kprof_counter id = 0; is_kernel && id <= KPROF_TICKS_BAD_CPU; id++)
        bill_marker(writer, marker_of_counter[id],
                    profile_counter(writer->profile, writer->choice.cpu, id));
}

static int compare_bins(const void *a, const void *b)
{
    return COMPARE(((const struct bin *)a)->address, ((const struct bin *)b)->address);
}

/* Sorts them and sums equal addresses. Returns the largest count. */
static uint64_t merge_bins(bin_list *list)
{
    struct bin *bins = list->items;
    uint64_t largest = 0;
    size_t kept = 0;

    SORT(*list, compare_bins);
    EACH (bin, *list) {
        if (kept && bins[kept - 1].address == bin->address)
            bins[kept - 1].ticks = add_counts(bins[kept - 1].ticks, bin->ticks);
        else
            bins[kept++] = *bin;
        if (bins[kept - 1].ticks > largest)
            largest = bins[kept - 1].ticks;
    }
    list->count = kept;
    return largest;
}

static bool is_marker(const struct writer *writer, uint64_t address)
{
    for (int marker = 0; marker < KPROF_MARKERS; marker++)
        if (writer->markers[marker] - address < BIN_BYTES)
            return true;
    return false;
}

/*
 * The longest tick, in nanoseconds, that gprof's time per call cannot reveal. It prints hundredths
 * of the SI unit that suits the slowest function. There are no symbols here, but a function's time
 * lies at or after its entry hook.
 */
static uint64_t tick_hidden_per_call(const struct writer *writer)
{
    uint64_t slowest = 0, fewest = UINT32_MAX, unit = 1;
    bin_list callees = {0};
    size_t next = 0;

    EACH (arc, writer->profile->arcs)
        if (arc->image == writer->choice.image && is_on_cpu(arc->cpu, writer->choice.cpu) &&
            arc->calls)
            PUSH(callees, (struct bin){arc->callee - arc->callee % BIN_BYTES, arc->calls});
    merge_bins(&callees);
    EACH (bin, writer->bins) {
        while (next < callees.count && callees.items[next].address <= bin->address)
            next++;
        if (next && !is_marker(writer, bin->address)) {
            uint64_t calls = callees.items[next - 1].ticks;

            slowest = bin->ticks / calls > slowest ? bin->ticks / calls : slowest;
            fewest = calls < fewest ? calls : fewest;
        }
    }
    free(callees.items);
    while (unit < NANOSECOND_HZ && unit * 1000 <= slowest)
        unit *= 1000;
    return fewest * unit / 1000;
}

/* Every 65535 ticks of a bin cost a record, so take the finest power of ten that is worth it. */
static uint64_t rate_for_timing(const struct writer *writer, uint64_t largest)
{
    uint64_t tick = 1, hidden = tick_hidden_per_call(writer);

    while (tick < NANOSECOND_HZ / TIMED_HZ_MIN &&
           largest / tick > (tick * 10 <= hidden ? TIMED_BIN_WANTED : TIMED_BIN_MAX))
        tick *= 10;
    return NANOSECOND_HZ / tick;
}

/* Remainders are carried from bin to bin, so that the sum stays right. */
static void scale_bins(struct writer *writer, uint64_t multiplier, uint64_t divisor,
                       uint64_t carried)
{
    EACH (bin, writer->bins) {
        carried += bin->ticks % divisor * multiplier;
        bin->ticks = bin->ticks / divisor * multiplier + carried / divisor;
        carried %= divisor;
    }
}

/* A measure that is not time keeps its unit, with a prefix if its amounts are too large. */
static void choose_unit(struct writer *writer, uint64_t largest)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    uint64_t divisor = 1;
    size_t prefix = 0;

    for (; largest / divisor > TIMED_BIN_WANTED && prefix < 4; prefix++)
        divisor *= 1000;
    scale_bins(writer, 1, divisor, divisor / 2);
    snprintf(writer->unit, sizeof writer->unit, "%s%s", prefixes[prefix], writer->measure->unit);
    writer->rate_hz = 1;
}

/* gprof's sum for a bin wraps at 2^32. Fewer ticks at a lower rate keep the seconds. */
static bool rescale_bins(struct writer *writer, uint64_t largest)
{
    uint64_t old_hz = writer->rate_hz, new_hz, carried = 0;

    if (!old_hz && writer->measure->source == MEASURE_DECLARED) {
        choose_unit(writer, largest);
        return true;
    }
    new_hz = largest <= UINT32_MAX ? old_hz : old_hz / (largest / (UINT32_MAX - 1) + 1);
    if (!writer->measure->is_sampled && old_hz) {
        uint64_t enough_hz = rate_for_timing(writer, largest);

        new_hz = enough_hz < new_hz ? enough_hz : new_hz;
        carried = old_hz / 2;
    }
    if (new_hz == old_hz)
        return true;
    if (new_hz == 0)
        return false;
    scale_bins(writer, new_hz, old_hz, carried);
    writer->rate_hz = (uint32_t)new_hz;
    return true;
}

/* Repeats the record, which gprof sums, until the first bin is used up. */
static void put_run(struct writer *writer, struct bin *first, struct bin *last)
{
    uint64_t low = first->address, high = last->address + BIN_BYTES;

    do {
        struct bin *bin = first;

        gmon_put_histogram_in(&writer->stream, low, high, (uint32_t)((high - low) / BIN_BYTES),
                              writer->rate_hz, writer->unit);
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

    if (arc->origin == KPROF_FROM_SITE && arc->site_image == writer->choice.image)
        return arc->site;
    return writer->markers[writer->choice.image == KERNEL_IMAGE ? marker_of_origin[arc->origin]
                                                                : KPROF_MARKER_ELSEWHERE];
}

static bool put_arcs(struct writer *writer)
{
    EACH (arc, writer->profile->arcs) {
        bool enters = arc->image == writer->choice.image;
        bool leaves_kernel =
            writer->choice.image == KERNEL_IMAGE && arc->site_image == KERNEL_IMAGE;
        uint64_t site = caller_address(writer, arc);
        uint64_t callee = enters ? arc->callee : writer->markers[KPROF_MARKER_ELSEWHERE];

        if (!is_on_cpu(arc->cpu, writer->choice.cpu) || (!enters && !leaves_kernel))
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

/*
 * gprof swaps the bytes of a big-endian record's length twice, so there we give lengths that read
 * the same both ways, and fill them up with counts of 0. A count beyond a word is given in parts.
 */
static bool put_blocks(struct writer *writer)
{
    uint64_t part_max = writer->stream.word_bytes == 4 ? UINT32_MAX : UINT64_MAX;
    bin_list parts = {0};
    uint32_t length;

    EACH (block, writer->profile->blocks) {
        if (block->runs > CALLS_MAX && block->runs > part_max) {
            free(parts.items);
            return false;
        }
        for (uint64_t left = block->image == writer->choice.image ? block->runs : 0; left;)
            left -=
                PUSH(parts, (struct bin){block->address, left < part_max ? left : part_max}).ticks;
    }
    length = writer->stream.big_endian ? MIRRORED_LENGTH : (uint32_t)parts.count;
    for (size_t index = 0; index < parts.count || (index && index % length); index++) {
        if (index % length == 0)
            gmon_put_blocks(&writer->stream, length);
        gmon_put_block(&writer->stream, parts.items[index < parts.count ? index : 0].address,
                       index < parts.count ? parts.items[index].ticks : 0);
    }
    free(parts.items);
    return true;
}

const char *gmon_write(FILE *file, const struct profile *profile, struct gmon_choice choice,
                       struct gmon_omissions *omitted)
{
    const struct measure *measure = &profile->measures.items[choice.measure];
    const struct image *image = &profile->images.items[choice.image];
    struct writer writer = {
        .profile = profile,
        .markers = image->markers,
        .measure = measure,
        .choice = choice,
        .rate_hz = amount_per_second(measure),
        .stream = {file, profile->target.word_bytes, profile->target.big_endian},
        .unit = "seconds",
        .omitted = omitted,
    };
    const char *problem = NULL;

    *omitted = (struct gmon_omissions){0};
    collect_ticks(&writer);
    if (writer.bins.count && writer.rate_hz == 0 && is_cpu_time(measure)) {
        problem = !measure->is_sampled
                      ? "the cycle rate is unknown; set cycles_hz in the kernel's kprof_config"
                      : "the sampling rate is unknown; set rate_hz in the kernel's kprof_config";
    } else if (!rescale_bins(&writer, merge_bins(&writer.bins))) {
        problem = !measure->is_sampled ? "a time is too long for gprof"
                                       : "a sample count is too large for gprof";
    } else {
        /* gprof prints no flat profile without a histogram. */
        if (writer.bins.count == 0) {
            PUSH(writer.bins, (struct bin){image->start & ~1ull, 0});
            writer.rate_hz += writer.rate_hz == 0;
        }
        gmon_put_header(&writer.stream);
        put_histograms(&writer);
        if (!put_arcs(&writer))
            problem = "a call count is too large for gprof";
        else if (!put_blocks(&writer))
            problem = "a block's count is too large for gprof";
    }
    free(writer.bins.items);
    return problem;
}

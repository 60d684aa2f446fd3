/* Reads gmon.out, in GNU's tagged format and in 4.4BSD's. Neither names its word size. */
#include <string.h>

#include "../gmon_encode.h"
#include "histogram.h"

#define GNU_HEADER_BYTES 20
#define GNU_UNIT_BYTES (GMON_UNIT_BYTES + 1) /* with its abbreviation */
#define BSD_VERSION 0x00051879
#define BSD_SPARE_BYTES 8 /* after FreeBSD's counter width */
#define NARROW_BYTES_MAX 16

struct gmon_reader {
    struct profile *profile;
    const uint8_t *start, *next, *end;
    char *problem;

    /* Of the histograms so far. */
    uint64_t histograms, last_low, widest_bin;
    uint32_t stated_hz;
    bool is_openocds, repeats_range;
};

static void fail(struct gmon_reader *reader, const char *what)
{
    if (!reader->problem) {
        reader->problem =
            format_text("%s at byte %zu", what, (size_t)(reader->next - reader->start));
        reader->profile->damage =
            (struct damage){.inputs = 1,
                            .cut_inputs = 1,
                            .unreadable_bytes = (uint64_t)(reader->end - reader->next)};
    }
    reader->next = reader->end;
}

static bool has_bytes(struct gmon_reader *reader, uint64_t bytes)
{
    if (bytes > (uint64_t)(reader->end - reader->next))
        fail(reader, "the gmon.out is cut short");
    else if (profile_items(reader->profile) > ITEMS_MAX)
        fail(reader, "the gmon.out passes the limit of " VALUE_TEXT(ITEMS_MAX) " counts");
    return !reader->problem;
}

static uint64_t decode(const uint8_t *bytes, unsigned count, bool big_endian)
{
    uint64_t value = 0;

    for (unsigned index = 0; index < count; index++)
        value = value << 8 | bytes[big_endian ? index : count - 1 - index];
    return value;
}

static uint64_t take(struct gmon_reader *reader, unsigned bytes)
{
    if (!has_bytes(reader, bytes))
        return 0;
    reader->next += bytes;
    return decode(reader->next - bytes, bytes, reader->profile->target.big_endian);
}

static uint64_t take_word(struct gmon_reader *reader)
{
    return take(reader, reader->profile->target.word_bytes);
}

static void read_bins(struct gmon_reader *reader, uint64_t low, struct histogram_shape shape,
                      unsigned bin_bytes)
{
    struct binning binning = {0};

    shape.word_bytes = reader->profile->target.word_bytes;
    if (shape.span > UINT32_MAX || !find_binning(shape, &binning))
        fail(reader, "a histogram has an impossible range");
    reader->is_openocds |= binning.is_openocds;
    for (uint64_t bin = 0; bin < shape.bins && has_bytes(reader, bin_bytes); bin++) {
        uint64_t ticks = take(reader, bin_bytes), from, to;

        /* FreeBSD's high-resolution counters are signed, and calibration can leave them below zero.
         */
        if (ticks == 0 || (bin_bytes > 2 && ticks >> (8 * bin_bytes - 1)))
            continue;
        from = bin_start(&binning, bin);
        to = bin_start(&binning, bin + 1);
        to += to == from; /* padding, which only a PC at the range's very end can reach */
        if (to - from > reader->widest_bin)
            reader->widest_bin = to - from;
        PUSH(reader->profile->samples, (struct sample){.cpu = KPROF_ANY_CPU,
                                                       .address = low + from,
                                                       .coarse_bytes = (uint32_t)(to - from),
                                                       .is_bin = true,
                                                       .amount = ticks});
    }
}

static void read_arc(struct gmon_reader *reader, unsigned count_bytes)
{
    struct arc arc = {.cpu = KPROF_ANY_CPU};

    arc.site = take_word(reader);
    arc.callee = take_word(reader);
    arc.calls = take(reader, count_bytes);
    if (arc.site == 0)
        arc.origin = KPROF_FROM_UNKNOWN;
    if (!reader->problem && arc.calls)
        PUSH(reader->profile->arcs, arc);
}

static void read_histogram(struct gmon_reader *reader)
{
    uint64_t low = take_word(reader), high = take_word(reader), bins = take(reader, 4);
    uint32_t rate_hz = (uint32_t)take(reader, 4);

    if (!has_bytes(reader, GNU_UNIT_BYTES))
        return;
    if (reader->stated_hz && rate_hz != reader->stated_hz) {
        fail(reader, "the histograms have different rates");
        return;
    }
    reader->next += GNU_UNIT_BYTES;
    reader->stated_hz = rate_hz;
    /* OpenOCD divides by the duration, which may be 0. */
    reader->profile->measures.items->sample_hz = rate_hz < INT32_MAX ? rate_hz : 0;
    reader->repeats_range |= reader->histograms++ && low <= reader->last_low;
    reader->last_low = low;
    /* A probe reads the PC of a halted core as all ones, and OpenOCD's end of range then wraps. */
    if (reader->profile->target.word_bytes == 4 && high <= 1 && low > INT32_MAX)
        high += 1ull << 32;
    read_bins(reader, low,
              (struct histogram_shape){high < low ? UINT64_MAX : high - low, bins, rate_hz,
                                       .is_tagged = true},
              2);
}

/* Our own export may fill its record up with the first block again, and counts of 0. */
static void read_block_counts(struct gmon_reader *reader)
{
    for (uint64_t left = take(reader, 4); left && !reader->problem; left--) {
        struct block block = {.address = take_word(reader)};

        block.runs = take_word(reader);
        if (!reader->problem && (block.runs || !reader->profile->blocks.count ||
                                 block.address != reader->profile->blocks.items->address))
            PUSH(reader->profile->blocks, block);
    }
}

static void read_gnu(struct gmon_reader *reader)
{
    if (has_bytes(reader, GNU_HEADER_BYTES))
        reader->next += GNU_HEADER_BYTES;
    while (reader->next < reader->end) {
        uint64_t tag = take(reader, 1);

        if (tag == GMON_TAG_HISTOGRAM)
            read_histogram(reader);
        else if (tag == GMON_TAG_ARC)
            read_arc(reader, 4);
        else if (tag == GMON_TAG_BLOCKS)
            read_block_counts(reader);
        else
            fail(reader, "the gmon.out has an unknown tag");
    }
}

/*
 * FreeBSD states its counters' width in the first spare word. NuttX leaves in all three whatever
 * was on its stack. Its counters take half as many bytes as the text, as only FreeBSD's widest do.
 */
static unsigned bsd_counter_bytes(int32_t bits, uint64_t spare, uint64_t span, uint64_t bytes)
{
    if (spare || (span == 2 * bytes && (bits != -64 || bytes % 8)))
        return 2;
    return bits == 64 || bits == -64 ? 8 : bits == 32 || bits == -32 ? 4 : 2;
}

static void read_bsd(struct gmon_reader *reader)
{
    uint64_t low = take_word(reader), high = take_word(reader), end = take(reader, 4);
    uint64_t span = high < low ? UINT64_MAX : high - low, spare, header;
    unsigned bin_bytes;
    int32_t bits;

    take(reader, 4);
    reader->profile->measures.items->sample_hz = (uint32_t)take(reader, 4);
    bits = (int32_t)take(reader, 4);
    spare = take(reader, BSD_SPARE_BYTES);
    header = (uint64_t)(reader->next - reader->start);
    bin_bytes = bsd_counter_bytes(bits, spare, span, end - header);
    if (end < header)
        fail(reader, "the histogram has an impossible size");
    else
        read_bins(reader, low,
                  (struct histogram_shape){.span = span, .bins = (end - header) / bin_bytes},
                  bin_bytes);
    while (reader->next < reader->end)
        read_arc(reader, reader->profile->target.word_bytes);
}

/* OpenOCD's header is in the target's byte order, but its counts are always little-endian. */
static void mend_byte_order(const struct gmon_reader *reader)
{
    struct profile *profile = reader->profile;

    if (!profile->target.big_endian || !(reader->is_openocds || are_counts_swapped(profile)))
        return;
    EACH (sample, profile->samples)
        sample->amount = __builtin_bswap16((uint16_t)sample->amount);
    if (!reader->is_openocds)
        add_remark(profile, format_text("The gmon.out's counts look little-endian, unlike its "
                                        "header, and were read so; OpenOCD writes such files."));
}

static void remark_on_openocd(const struct gmon_reader *reader)
{
    struct profile *profile = reader->profile;

    if (reader->stated_hz == OPENOCD_STATED_HZ || reader->stated_hz == OPENOCD_FIRST_STATED_HZ)
        add_remark(profile,
                   format_text("OpenOCD before 0.11 states %u Hz whatever the rate was, so the "
                               "times may be wrong; the shares hold.",
                               (unsigned)reader->stated_hz));
    if (reader->widest_bin > NARROW_BYTES_MAX)
        add_remark(profile,
                   format_text("The gmon.out's bins are %llu bytes wide, so they do not tell lines "
                               "or instructions; give OpenOCD's `profile` a narrower range.",
                               (unsigned long long)reader->widest_bin));
}

/* A writer that wants more than 16 bits repeats the range. */
static void remark_on_full_bins(const struct gmon_reader *reader)
{
    size_t full = 0;

    EACH (sample, reader->profile->samples)
        full += sample->amount == UINT16_MAX;
    if (full && !reader->repeats_range)
        add_remark(reader->profile,
                   format_text("%zu of the gmon.out's bins stopped at 65535, the most that they "
                               "hold, so the hottest code may have more; profile for less time.",
                               full));
}

static void judge_histograms(const struct gmon_reader *reader)
{
    const struct profile *profile = reader->profile;

    if (profile->target.word_bytes == 4 && !profile->arcs.count && !profile->blocks.count) {
        mend_byte_order(reader);
        if (reader->is_openocds)
            remark_on_openocd(reader);
    }
    remark_on_full_bins(reader);
}

static bool is_gnu(const uint8_t *bytes, size_t length)
{
    /* The version's middle bytes are zero, unlike those of a log that begins "gmon.out". */
    return length >= 8 && memcmp(bytes, "gmon", 4) == 0 && !bytes[5] && !bytes[6];
}

/* Where the version stands, and how it reads, gives both the word size and the byte order. */
static bool is_bsd(const uint8_t *bytes, size_t length, struct target *target)
{
    for (unsigned word = 4; word <= 8; word += 4)
        for (int big = 0; big <= 1; big++)
            if (length >= 2 * word + 8 && decode(bytes + 2 * word + 4, 4, big) == BSD_VERSION) {
                *target = (struct target){0, word, big};
                return true;
            }
    return false;
}

bool is_gmon(const uint8_t *bytes, size_t length)
{
    struct target target;

    return is_gnu(bytes, length) || is_bsd(bytes, length, &target);
}

static char *read_as(struct profile *profile, const uint8_t *bytes, size_t length,
                     struct target target)
{
    struct gmon_reader reader = {profile, bytes, bytes, bytes + length, .problem = NULL};

    profile_free(profile);
    profile->target = target;
    profile->cpus = 1;
    PUSH(profile->measures, sampled_time(0));
    PUSH(profile->images, (struct image){.name = format_text("program")});
    if (is_gnu(bytes, length)) {
        read_gnu(&reader);
        judge_histograms(&reader);
    } else {
        read_bsd(&reader);
    }
    return reader.problem;
}

/* On Windows, OpenOCD up to 0.12 writes in text mode, which puts a 13 before each byte of 10. */
static bool read_as_text_mode(struct profile *profile, const uint8_t *bytes, size_t length,
                              bool big_endian)
{
    uint8_t *plain = allocate(length, 1);
    size_t used = 0, at = 0;
    bool is_read;

    for (; at < length && (bytes[at] != '\n' || (at && bytes[at - 1] == '\r')); at++) {
        used -= bytes[at] == '\n';
        plain[used++] = bytes[at];
    }
    is_read = at == length && used < length;
    if (is_read) {
        char *problem = read_as(profile, plain, used, (struct target){0, 4, big_endian});

        is_read = !problem && !profile->arcs.count && !profile->blocks.count;
        free(problem);
    }
    free(plain);
    return is_read;
}

enum read_result profile_read_gmon(struct profile *profile, const uint8_t *bytes, size_t length,
                                   struct target target, char **problem)
{
    struct target first = {0, target.word_bytes ? target.word_bytes : 8, target.big_endian}, second;

    if (!is_gmon(bytes, length)) {
        *problem = format_text("not a gmon.out");
        return READ_FAILED;
    }
    if (is_gnu(bytes, length) && bytes[4] + bytes[7] > 1) {
        *problem = format_text("the gmon.out has the unknown version %u; this program reads 1",
                               (unsigned)bytes[4] + bytes[7]);
        return READ_REFUSED;
    }
    if (!is_gnu(bytes, length))
        is_bsd(bytes, length, &first);
    else if (bytes[4] != bytes[7])
        first.big_endian = bytes[7];
    *problem = NULL;
    if (is_gnu(bytes, length) && read_as_text_mode(profile, bytes, length, first.big_endian))
        return READ_COMPLETE;
    *problem = read_as(profile, bytes, length, first);
    if (profile_items(profile) > ITEMS_MAX && *problem)
        return READ_REFUSED;
    if (*problem && is_gnu(bytes, length)) {
        second = (struct target){0, 12 - first.word_bytes, first.big_endian};
        free(*problem);
        *problem = read_as(profile, bytes, length, second);
        if (*problem) {
            free(*problem);
            *problem = read_as(profile, bytes, length, first);
        }
    }
    if (!*problem)
        return READ_COMPLETE;
    return profile->samples.count + profile->arcs.count + profile->blocks.count ? READ_DAMAGED
                                                                                : READ_FAILED;
}

/* Reads gmon.out, in GNU's tagged format and in 4.4BSD's. Neither names its word size. */
#include <string.h>

#include "../gmon_encode.h"
#include "../profile.h"

#define GNU_HEADER_BYTES 20
#define GNU_UNIT_BYTES (GMON_UNIT_BYTES + 1) /* with its abbreviation */
#define BSD_VERSION 0x00051879
#define BSD_SPARE_BYTES 8 /* after FreeBSD's counter width */

struct gmon_reader {
    struct profile *profile;
    const uint8_t *start, *next, *end;
    char *problem;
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

static void read_bins(struct gmon_reader *reader, uint64_t low, uint64_t high, uint64_t bins,
                      unsigned bin_bytes)
{
    uint64_t span = high - low;

    if (high < low || span > UINT32_MAX || bins > span)
        fail(reader, "a histogram has an impossible range");
    for (uint64_t bin = 0; bin < bins && has_bytes(reader, bin_bytes); bin++) {
        uint64_t ticks = take(reader, bin_bytes), from, to;

        /* FreeBSD's high-resolution counters are signed, and calibration can leave them below zero.
         */
        if (ticks == 0 || (bin_bytes > 2 && ticks >> (8 * bin_bytes - 1)))
            continue;
        from = span * bin / bins;
        to = span * (bin + 1) / bins;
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
    struct measure *time = reader->profile->measures.items;
    uint64_t low = take_word(reader), high = take_word(reader), bins = take(reader, 4);
    uint32_t rate_hz = (uint32_t)take(reader, 4);

    if (!has_bytes(reader, GNU_UNIT_BYTES))
        return;
    if (time->sample_hz && rate_hz != time->sample_hz) {
        fail(reader, "the histograms have different rates");
        return;
    }
    reader->next += GNU_UNIT_BYTES;
    time->sample_hz = rate_hz;
    read_bins(reader, low, high, bins, 2);
}

static void read_block_counts(struct gmon_reader *reader)
{
    for (uint64_t left = take(reader, 4); left && !reader->problem; left--) {
        struct block block = {.address = take_word(reader)};

        block.runs = take_word(reader);
        if (!reader->problem)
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

static void read_bsd(struct gmon_reader *reader)
{
    uint64_t low = take_word(reader), high = take_word(reader), end = take(reader, 4), header;
    int32_t bits;

    take(reader, 4);
    reader->profile->measures.items->sample_hz = (uint32_t)take(reader, 4);
    bits = (int32_t)take(reader, 4);
    bits = bits == 64 || bits == -64 ? 64 : bits == 32 || bits == -32 ? 32 : 16;
    take(reader, BSD_SPARE_BYTES);
    header = (uint64_t)(reader->next - reader->start);
    if (end < header)
        fail(reader, "the histogram has an impossible size");
    else
        read_bins(reader, low, high, (end - header) / ((unsigned)bits / 8), (unsigned)bits / 8);
    while (reader->next < reader->end)
        read_arc(reader, reader->profile->target.word_bytes);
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
    struct gmon_reader reader = {profile, bytes, bytes, bytes + length, NULL};

    profile_free(profile);
    profile->target = target;
    profile->cpus = 1;
    PUSH(profile->measures, sampled_time(0));
    PUSH(profile->images, (struct image){.name = format_text("program")});
    if (is_gnu(bytes, length))
        read_gnu(&reader);
    else
        read_bsd(&reader);
    return reader.problem;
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

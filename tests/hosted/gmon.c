/* gmon_write, judged by a parser of the layout in glibc's <sys/gmon_out.h>. */
#include "fixture.h"
#include "userland/profile/gmon/gmon_write.h"

#define MARKER(id) (TEXT + 0x8000 + 16 * (id))

struct tally {
    uint64_t site, address, count; /* a histogram bin has no site */
};

static VECTOR(struct tally) tallies;
static struct gmon_omissions omitted;
static uint64_t rate_hz;
static const uint8_t *next;

static uint64_t take(unsigned bytes)
{
    uint64_t value = 0;

    for (unsigned n = 0; n < bytes; n++)
        value = value << 8 | next[profile.target.big_endian ? n : bytes - 1 - n];
    next += bytes;
    return value;
}

static void parse_record(void)
{
    unsigned tag = take(1);
    uint64_t first = take(profile.target.word_bytes), second = take(profile.target.word_bytes);
    uint64_t count = take(4);

    if (tag == 1) {
        PUSH(tallies, (struct tally){first, second, count});
        return;
    }
    assert_int_equal(tag, 0);
    assert_int_equal(second - first, 2 * count);
    rate_hz = take(4);
    assert_memory_equal(next, "seconds\0\0\0\0\0\0\0\0s", 16);
    next += 16;
    for (; first < second; first += 2)
        PUSH(tallies, (struct tally){0, first, take(2)});
}

static const char *write_and_parse(uint32_t image, uint32_t cpu)
{
    char *bytes;
    size_t length;
    FILE *file = open_memstream(&bytes, &length);
    const char *problem =
        gmon_write(file, &profile, (struct gmon_choice){image, cpu, TIME_MEASURE}, &omitted);

    assert_ok(fclose(file));
    tallies.count = 0;
    if (!problem) {
        assert_memory_equal(bytes, "gmon", 4);
        next = (uint8_t *)bytes + 4;
        assert_int_equal(take(4), 1);
        for (next += 12; next < (uint8_t *)bytes + length;)
            parse_record();
        assert_ptr_equal(next, bytes + length);
    }
    free(bytes);
    return problem;
}

static uint64_t written(uint64_t site, uint64_t address)
{
    uint64_t sum = 0;

    EACH (tally, tallies)
        if (tally->site == site && tally->address == address)
            sum += tally->count;
    return sum;
}

static void make_profile(void)
{
    struct image kernel = {.name = strdup("kernel"), .start = TEXT, .bytes = TEXT_BYTES};

    for (unsigned id = 0; id < KPROF_MARKERS; id++)
        kernel.markers[id] = MARKER(id);
    profile = (struct profile){.target = {.word_bytes = 8}, .cpus = 2};
    PUSH(profile.measures, sampled_time(1000));
    PUSH(profile.images, kernel);
    PUSH(profile.images, (struct image){.name = strdup("a"), .start = MODULE, .bytes = 64});
}

#define SAMPLE(...) PUSH(profile.samples, (struct sample){__VA_ARGS__})
#define ARC(...) PUSH(profile.arcs, (struct arc){__VA_ARGS__})

TEST(repeated_records_sum_to_the_count_in_each_word_size_and_byte_order)
{
    make_profile();
    SAMPLE(.address = TEXT, .amount = 65535);
    SAMPLE(.address = TEXT + 2, .amount = 65536);
    SAMPLE(.address = TEXT + 4, .amount = 1000000);
    SAMPLE(.address = TEXT + 5, .amount = 1);
    SAMPLE(.address = TEXT + 4000, .amount = 258);
    ARC(.site = TEXT + 8, .callee = TEXT + 64, .calls = 10000000000);
    for (unsigned n = 0; n < 4; n++) {
        profile.target = (struct target){.word_bytes = n & 1 ? 8 : 4, .big_endian = n & 2};
        assert_null(write_and_parse(KERNEL_IMAGE, ALL_CPUS));
        assert_int_equal(rate_hz, 1000);
        assert_int_equal(written(0, TEXT), 65535);
        assert_int_equal(written(0, TEXT + 2), 65536);
        assert_int_equal(written(0, TEXT + 4), 1000001);
        assert_int_equal(written(0, TEXT + 4000), 258);
        assert_int_equal(written(TEXT + 8, TEXT + 64), 10000000000);
    }
}

TEST(ticks_beyond_32_bits_keep_their_seconds_at_a_lower_rate)
{
    make_profile();
    SAMPLE(.address = TEXT, .amount = 10000000000);
    SAMPLE(.address = TEXT + 2, .amount = 7000);
    assert_null(write_and_parse(KERNEL_IMAGE, ALL_CPUS));
    assert_in_range(written(0, TEXT), 1, UINT32_MAX);
    assert_int_equal(written(0, TEXT), 10000000 * rate_hz);
    assert_int_equal(written(0, TEXT + 2), 7 * rate_hz);
}

TEST(profiles_that_gprof_cannot_hold_are_refused)
{
    make_profile();
    SAMPLE(.address = TEXT, .amount = UINT64_MAX);
    assert_non_null(write_and_parse(KERNEL_IMAGE, ALL_CPUS));
    profile.samples.items[0].amount = 1;
    profile.measures.items->sample_hz = 0;
    assert_non_null(write_and_parse(KERNEL_IMAGE, ALL_CPUS));
    profile.measures.items->sample_hz = 1000;
    ARC(.site = TEXT + 8, .callee = TEXT + 64, .calls = UINT64_MAX);
    assert_non_null(write_and_parse(KERNEL_IMAGE, ALL_CPUS));
}

TEST(ticks_of_no_function_go_to_markers)
{
    make_profile();
    for (unsigned id = 0; id <= KPROF_TICKS_BAD_CPU; id++)
        PUSH(profile.counters, (struct counter){.id = id, .value = 1u << id});
    SAMPLE(.address = TEXT, .coarse_bytes = 256, .amount = 32);
    SAMPLE(.image = 1, .address = MODULE, .amount = 64);
    assert_null(write_and_parse(KERNEL_IMAGE, ALL_CPUS));
    assert_int_equal(written(0, MARKER(KPROF_MARKER_USER)), 1);
    assert_int_equal(written(0, MARKER(KPROF_MARKER_IDLE)), 2);
    assert_int_equal(written(0, MARKER(KPROF_MARKER_OUTSIDE)), 4);
    assert_int_equal(written(0, MARKER(KPROF_MARKER_MISSED)), 8 + 16);
    assert_int_equal(written(0, MARKER(KPROF_MARKER_COARSE)), 32);
    assert_int_equal(written(0, MARKER(KPROF_MARKER_ELSEWHERE)), 64);
    assert_int_equal(written(0, TEXT), 0);
}

TEST(calls_without_a_site_in_the_image_come_from_markers)
{
    make_profile();
    for (unsigned origin = KPROF_FROM_USER; origin <= KPROF_FROM_UNKNOWN; origin++)
        ARC(.origin = origin, .callee = TEXT, .calls = origin);
    ARC(.site_image = 1, .site = MODULE, .callee = TEXT, .calls = 5);
    ARC(.site = TEXT, .image = 1, .callee = MODULE, .calls = 6);
    assert_null(write_and_parse(KERNEL_IMAGE, ALL_CPUS));
    assert_int_equal(written(MARKER(KPROF_MARKER_USER), TEXT), 1);
    assert_int_equal(written(MARKER(KPROF_MARKER_BTRAP), TEXT), 2);
    assert_int_equal(written(MARKER(KPROF_MARKER_BINTR), TEXT), 3);
    assert_int_equal(written(MARKER(KPROF_MARKER_OUTSIDE), TEXT), 4);
    assert_int_equal(written(MARKER(KPROF_MARKER_ELSEWHERE), TEXT), 5);
    assert_int_equal(written(TEXT, MARKER(KPROF_MARKER_ELSEWHERE)), 6);
}

TEST(module_without_a_marker_reports_what_it_left_out)
{
    make_profile();
    SAMPLE(.address = TEXT, .amount = 1);
    SAMPLE(.image = 1, .address = MODULE, .amount = 2);
    SAMPLE(.image = 1, .address = MODULE, .coarse_bytes = 4, .amount = 4);
    ARC(.site = TEXT, .image = 1, .callee = MODULE, .calls = 8);
    assert_null(write_and_parse(1, ALL_CPUS));
    assert_int_equal(tallies.count, 1);
    assert_int_equal(written(0, MODULE), 2);
    assert_int_equal(omitted.amount, 4);
    assert_int_equal(omitted.calls, 8);
}

TEST(file_for_one_cpu_holds_only_its_counts)
{
    make_profile();
    for (unsigned cpu = 0; cpu < 2; cpu++) {
        SAMPLE(.cpu = cpu, .address = TEXT, .amount = 1 + cpu);
        ARC(.cpu = cpu, .site = TEXT, .callee = TEXT + 64, .calls = 10 + cpu);
    }
    assert_null(write_and_parse(KERNEL_IMAGE, 1));
    assert_int_equal(written(0, TEXT), 2);
    assert_int_equal(written(TEXT, TEXT + 64), 11);
}

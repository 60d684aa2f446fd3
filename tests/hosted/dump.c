/* The record stream, as the kernel writes it and as the host reads it. */
#include <zlib.h>

#include "fixture.h"

static byte_vector built;

static void put_record(unsigned kind, const uint8_t *payload, size_t length)
{
    size_t start = built.count;
    uint32_t crc;

    append_bytes(&built, (uint8_t[]){kind, kind >> 8, length, length >> 8}, 4);
    append_bytes(&built, payload, length);
    crc = crc32(0, built.items + start, built.count - start);
    append_bytes(&built, (uint8_t[]){crc, crc >> 8, crc >> 16, crc >> 24}, 4);
}

#define RECORD(kind, ...) put_record(kind, (uint8_t[]){__VA_ARGS__}, sizeof(uint8_t[]){__VA_ARGS__})

/* Numbers take seven bits a byte, low bits first: 1000 is e8 07, and TEXT is 80 80 80 80 05. */
static void put_system_and_kernel(void)
{
    RECORD(1, KPROF_MACHINE, KPROF_WIDE ? 8 : 4, KPROF_BIG_ENDIAN, 1, 3, 0xe8, 0x07, 0, 0, 1);
    RECORD(3, 0, 0, 0x80, 0x80, 0x80, 0x80, 0x05, 0x80, 0x80, 0x04, 0x10, 1, 'k', 2, 0xab, 0xcd);
}

static void build_system_and_kernel(void)
{
    built.count = 0;
    append_bytes(&built, "\x89KPROF\1\0", 8);
    put_system_and_kernel();
}

static void record_some_of_everything(void)
{
    config.sample_slots = config.arc_slots = 32;
    begin(BOTH);
    assert_ok(add_module("module", MODULE));
    profclock(1, 0, MODULE);
    for (unsigned n = 1; n <= 40; n++) {
        profclock((int)(100 * n), n % 10 == 0, TEXT + 1000 * n);
        call(TEXT + n, TEXT + 1000 * n);
    }
    assert_ok(kprof_image_remove(MODULE));
    read_back();
}

TEST(small_profile_gives_exactly_these_bytes)
{
    config.name = "k";
    config.load_bias = 0x10;
    config.build_id = "\xab\xcd";
    config.build_id_bytes = 2;
    config.sample_slots = 1;
    config.coarse_bins = 16;
    begin(BOTH);
    /* The linker chose the addresses of the core's own markers. */
    memset(kprof_core.arena->markers, 0, sizeof kprof_core.arena->markers);
    kprof_core.arena->markers[KPROF_MARKER_IDLE] = 0x44;
    profclock(9, 1, 0);
    profclock(300, 0, TEXT + 5);
    profclock(6, 0, TEXT + 0x1234);
    call_times(2, TEXT + 0x21, TEXT + 0x41);
    read_back();

    build_system_and_kernel();
    RECORD(4, 0, 4, 0x44);
    RECORD(22, 0, 0, 0x83, 0x01);
    RECORD(5, 0, 0, 9);
    RECORD(6, 0, 0, 5, 0xac, 0x02);
    RECORD(7, 0, 0, 0x80, 0x20, 0x80, 0x20, 6);
    RECORD(8, 0, 0, 0, 0x20, 0, 0x40, 2);
    put_system_and_kernel();
    RECORD(2, 10);
    assert_int_equal(dumped.count, built.count);
    assert_memory_equal(dumped.items, built.items, built.count);
}

static int fail_at_zero(void *countdown, const void *bytes, kprof_size length)
{
    (void)bytes, (void)length;
    return (*(int *)countdown)-- == 0;
}

TEST(failed_write_ends_the_dump_and_spoils_no_later_one)
{
    int countdown = 1000, writes;

    record_some_of_everything();
    assert_ok(kprof_dump(fail_at_zero, &countdown));
    writes = 1000 - countdown;
    assert_true(writes > 8);
    for (int position = 0; position < writes; position++) {
        countdown = position;
        assert_int_equal(kprof_dump(fail_at_zero, &countdown), KPROF_EWRITE);
        assert_int_equal(countdown, -1);
        built.count = 0;
        assert_ok(kprof_dump(append_bytes, &built));
        assert_int_equal(built.count, dumped.count);
        assert_memory_equal(built.items, dumped.items, dumped.count);
    }
    assert_int_equal(kprof_dump(NULL, NULL), KPROF_EINVAL);
}

TEST(longest_name_and_build_id_come_back)
{
    char name[KPROF_NAME_MAX + 1] = {0};

    config.name = config.build_id = memset(name, 'n', KPROF_NAME_MAX);
    config.build_id_bytes = KPROF_BUILD_ID_MAX;
    config.load_bias = (uintfptr_t)-0x1000;
    begin(BOTH);
    profclock(1, 0, TEXT);
    read_back();
    assert_string_equal(profile.images.items[0].name, name);
    assert_memory_equal(profile.images.items[0].build_id, name, KPROF_BUILD_ID_MAX);
    assert_int_equal(ticks_at(TEXT + 0x1000), 1);
}

TEST(no_truncation_reads_as_complete)
{
    record_some_of_everything();
    for (size_t length = 0; length < dumped.count; length++)
        assert_int_not_equal(read_bytes(dumped.items, length), READ_COMPLETE);
}

TEST(no_flipped_byte_reads_as_complete)
{
    static const uint8_t flips[] = {0x01, 0x80, 0xff};

    record_some_of_everything();
    for (size_t n = 0; n < 3 * dumped.count; n++) {
        dumped.items[n / 3] ^= flips[n % 3];
        assert_int_not_equal(read_bytes(dumped.items, dumped.count), READ_COMPLETE);
        dumped.items[n / 3] ^= flips[n % 3];
    }
}

/* Wherever a line's worth of bytes is spoilt, the rest of a small dump's samples are kept. */
TEST(one_bad_line_costs_less_than_half_of_thirty_samples)
{
    begin(KPROF_SAMPLES);
    for (unsigned n = 1; n <= 30; n++)
        profclock(1, 0, TEXT + 200 * n);
    read_back();
    for (size_t first = 8; first + KPROF_TEXT_LINE_BYTES <= dumped.count; first++) {
        built.count = 0;
        append_bytes(&built, dumped.items, dumped.count);
        memset(built.items + first, 0xff, KPROF_TEXT_LINE_BYTES);
        assert_int_equal(read_bytes(built.items, built.count), READ_DAMAGED);
        assert_in_range(profile.samples.count, 16, 30);
    }
}

TEST(dump_without_its_end_keeps_what_was_intact)
{
    build_system_and_kernel();
    RECORD(6, 0, 0, 5, 9);
    assert_int_equal(read_bytes(built.items, built.count), READ_DAMAGED);
    assert_int_equal(ticks_at(TEXT - 0x10 + 5), 9);
}

TEST(missing_record_is_noticed)
{
    build_system_and_kernel();
    RECORD(2, 3);
    assert_int_equal(read_bytes(built.items, built.count), READ_DAMAGED);
}

TEST(unknown_record_kinds_are_skipped)
{
    build_system_and_kernel();
    RECORD(0x7654, 0xff, 0xff, 0xff);
    RECORD(6, 0, 0, 5, 9);
    RECORD(2, 4);
    assert_int_equal(read_bytes(built.items, built.count), READ_COMPLETE);
    assert_int_equal(ticks_at(TEXT - 0x10 + 5), 9);
}

TEST(samples_of_an_unknown_cpu_or_image_or_beyond_the_text_are_damage)
{
    static const uint8_t payloads[][6] = {
        {1, 0, 0x80, 0x80, 1, 9}, {0, 1, 0x80, 0x80, 1, 9}, {0, 0, 0x80, 0x80, 4, 9}};

    for (unsigned n = 0; n < 3; n++) {
        build_system_and_kernel();
        put_record(6, payloads[n], 6);
        RECORD(2, 3);
        assert_int_equal(read_bytes(built.items, built.count), READ_DAMAGED);
        assert_int_equal(profile.samples.count, 0);
    }
}

TEST(newer_version_is_refused)
{
    record_some_of_everything();
    dumped.items[KPROF_DUMP_MAGIC_BYTES]++;
    assert_int_equal(read_bytes(dumped.items, dumped.count), READ_REFUSED);
}

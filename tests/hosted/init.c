#include "fixture.h"

/* A refusal must leave the core as it was, so that a corrected configuration works. */
#define assert_refused(error, change)                  \
    do {                                               \
        struct kprof_config bad = config;              \
                                                       \
        change;                                        \
        assert_int_equal(kprof_init(&bad), error);     \
        assert_int_equal(kprof_stop(), KPROF_ENOINIT); \
    } while (0)

TEST(four_fields_are_enough)
{
    config = (struct kprof_config){.arena = config.arena,
                                   .arena_bytes = 4096,
                                   .text_start = TEXT,
                                   .text_end = TEXT + TEXT_BYTES};
    begin(BOTH);
    profclock(3, 0, TEXT);
    call(TEXT + 8, TEXT + 64);
    read_back();
    assert_string_equal(profile.images.items[0].name, "kernel");
    assert_int_equal(ticks_at(TEXT), 3);
    assert_int_equal(calls_at(TEXT + 8, TEXT + 64), 1);
}

TEST(missing_configuration_or_arena_is_refused)
{
    assert_int_equal(kprof_init(NULL), KPROF_EINVAL);
    assert_refused(KPROF_EINVAL, bad.arena = NULL);
}

TEST(misaligned_arena_is_refused)
{
    for (int skew = 1; skew < 8; skew++)
        assert_refused(KPROF_EALIGN, bad.arena = (char *)bad.arena + skew);
}

TEST(every_arena_size_is_refused_or_used_without_overrun)
{
    bool fitted = false;

    for (size_t bytes = 1; bytes <= 3000; bytes++) {
        struct kprof_config small = {.arena = malloc(bytes),
                                     .arena_bytes = bytes,
                                     .text_start = TEXT,
                                     .text_end = TEXT + TEXT_BYTES};
        int error;

        memset(&kprof_core, 0, sizeof kprof_core);
        error = kprof_init(&small);
        if (error) {
            assert_int_equal(error, KPROF_ESMALL);
            assert_true(bytes < 2048);
        } else {
            struct kprof_status status;

            fitted = true;
            assert_ok(kprof_start(BOTH));
            for (unsigned n = 1; n <= 100; n++) {
                profclock(1, 0, TEXT + 655 * n);
                call(TEXT + n, TEXT + 655 * n);
            }
            status = status_now();
            assert_int_equal(status.exact_ticks + status.coarse_ticks, 100);
            assert_int_equal(status.calls + status.counters[KPROF_CALLS_DROPPED], 100);
        }
        free(small.arena);
    }
    assert_true(fitted);
}

TEST(tables_larger_than_the_arena_are_refused)
{
    assert_refused(KPROF_ESMALL, bad.sample_slots = 1 << 24);
    assert_refused(KPROF_ESMALL, bad.arc_slots = 1 << 24);
    assert_refused(KPROF_ESMALL,
                   (bad.cpus = 4096, bad.image_slots = 255, bad.coarse_bins = 1 << 24));
}

TEST(absurd_sizes_are_refused)
{
    assert_refused(KPROF_EINVAL, bad.cpus = KPROF_CPUS_MAX + 1);
    assert_refused(KPROF_EINVAL, bad.image_slots = KPROF_IMAGES_MAX + 1);
    assert_refused(KPROF_EINVAL, bad.sample_slots = UINT32_MAX);
    assert_refused(KPROF_EINVAL, bad.arc_slots = UINT32_MAX);
    assert_refused(KPROF_EINVAL, bad.coarse_bins = UINT32_MAX);
    assert_refused(KPROF_EINVAL, bad.retired_slots = UINT32_MAX);
    assert_refused(KPROF_ECLOCK, bad.rate_hz = KPROF_MAX_RATE_HZ + 1);
}

TEST(empty_or_backwards_ranges_are_refused)
{
    assert_refused(KPROF_ERANGE, bad.text_end = TEXT);
    assert_refused(KPROF_ERANGE, bad.text_end = TEXT - 1);
    assert_refused(KPROF_EINVAL, (bad.user_start = 2, bad.user_end = 1));
    assert_ok(kprof_init(&config));
}

TEST(markers_out_of_order_or_outside_the_text_are_refused)
{
    config.user = TEXT + 16;
    config.btrap = TEXT + 32;
    config.bintr = TEXT + 48;
    config.eintr = TEXT + 64;
    assert_refused(KPROF_EMARKERS, bad.user = TEXT + 40);
    assert_refused(KPROF_EMARKERS, bad.btrap = bad.bintr);
    assert_refused(KPROF_EMARKERS, bad.eintr = TEXT + 40);
    assert_refused(KPROF_EMARKERS, bad.eintr = 0);
    assert_refused(KPROF_EMARKERS, bad.user = TEXT - 4);
    assert_refused(KPROF_EMARKERS, bad.eintr = TEXT + TEXT_BYTES + 4);
    assert_ok(kprof_init(&config));
}

TEST(bad_names_and_build_ids_are_refused)
{
    char name[KPROF_NAME_MAX + 2] = {0};

    memset(name, 'x', KPROF_NAME_MAX + 1);
    assert_refused(KPROF_EINVAL, bad.name = name);
    assert_refused(KPROF_EINVAL, bad.name = "");
    assert_refused(KPROF_EINVAL, bad.build_id_bytes = 4);
    assert_refused(KPROF_EINVAL,
                   (bad.build_id = name, bad.build_id_bytes = KPROF_BUILD_ID_MAX + 1));
}

static uintfptr_t *no_slot(unsigned cpu)
{
    (void)cpu;
    return NULL;
}

TEST(cpu_slot_is_refused_when_the_hooks_do_not_read_it)
{
    assert_refused(KPROF_ESLOT, bad.cpu_slot = no_slot);
}

TEST(second_init_is_refused_and_keeps_the_counts)
{
    begin(BOTH);
    profclock(5, 0, TEXT);
    assert_int_equal(kprof_init(&config), KPROF_EINITED);
    read_back();
    assert_int_equal(ticks_at(TEXT), 5);
}

TEST(control_before_init_is_refused)
{
    assert_int_equal(kprof_start(BOTH), KPROF_ENOINIT);
    assert_int_equal(kprof_stop(), KPROF_ENOINIT);
    assert_int_equal(kprof_reset(), KPROF_ENOINIT);
    assert_int_equal(kprof_set_rate(100), KPROF_ENOINIT);
    assert_int_equal(kprof_get_status(&(struct kprof_status){0}), KPROF_ENOINIT);
    assert_int_equal(kprof_dump(append_bytes, &dumped), KPROF_ENOINIT);
    assert_int_equal(kprof_control(0, 1), KPROF_ENOINIT);
    assert_int_equal(add_module("a", MODULE), KPROF_ENOINIT);
    assert_int_equal(kprof_image_remove(MODULE), KPROF_ENOINIT);
    assert_int_equal(kmupetext(MODULE), KPROF_ENOINIT);
}

TEST(nothing_is_recorded_before_init_or_before_start)
{
    for (int round = 0; round < 2; round++) {
        profclock(1, 0, TEXT);
        kprof_sample(&(struct kprof_tick){.pc = TEXT, .missed = 1});
        call(TEXT + 8, TEXT + 64);
        if (round == 0)
            assert_ok(kprof_init(&config));
    }
    read_back();
    assert_int_equal(profile.samples.count + profile.arcs.count + profile.counters.count, 0);
}

/* Release 1.0 had a header of 368 bytes, and no table but these. */
TEST(an_arena_that_was_just_large_enough_for_release_1_0_still_is)
{
    static uint64_t arena[512] __attribute__((aligned(64)));
    size_t image = 128, process = 64, cpu = 48 + 64 * 16, bins = 16 * 8, arcs = 64 + 64 * 16;
    size_t tree = 8 + sizeof(struct kprof_node) + 8;

    config.arena = arena;
    config.arena_bytes = (368 + image + cpu + bins + 63) / 64 * 64 + arcs + tree + image + process;
    config.sample_slots = config.arc_slots = 64;
    config.coarse_bins = 16;
    config.image_slots = 1;
    begin(BOTH);
    assert_int_equal(status_now().sample_slots, 64);
}

#include "fixture.h"

TEST(neighbouring_bytes_and_both_ends_of_the_text_are_kept_apart)
{
    begin(KPROF_SAMPLES);
    profclock(1, 0, TEXT);
    profclock(2, 0, TEXT + 1);
    profclock(3, 0, TEXT + TEXT_BYTES - 1);
    profclock(4, 0, TEXT);
    read_back();
    assert_int_equal(ticks_at(TEXT), 5);
    assert_int_equal(ticks_at(TEXT + 1), 2);
    assert_int_equal(ticks_at(TEXT + TEXT_BYTES - 1), 3);
    assert_int_equal(profile.samples.count, 3);
}

TEST(full_table_spills_into_the_right_coarse_bins)
{
    uint64_t bins[16] = {0};

    config.sample_slots = config.coarse_bins = 16;
    begin(KPROF_SAMPLES);
    for (unsigned n = 0; n < 256; n++)
        profclock((int)(1 + n / 16), 0, TEXT + 256 * n);
    read_back();
    EACH (sample, profile.samples) {
        assert_true(sample->coarse_bytes == 0 || sample->coarse_bytes == 4096);
        bins[(sample->address - TEXT) / 4096] += sample->amount;
    }
    for (unsigned bin = 0; bin < 16; bin++)
        assert_int_equal(bins[bin], 16 * (bin + 1));
    assert_int_equal(exact_ticks(), 16);
    assert_int_equal(status_now().coarse_ticks, 16 * 136 - 16);
}

TEST(user_idle_and_missed_ticks_are_billed_to_no_pc)
{
    begin(KPROF_SAMPLES);
    profclock(2, 1, TEXT);
    kprof_sample(&(struct kprof_tick){.pc = TEXT, .state = KPROF_IN_USER});
    kprof_sample(&(struct kprof_tick){.pc = TEXT, .state = KPROF_IN_IDLE, .ticks = 5, .missed = 7});
    read_back();
    assert_int_equal(counted(KPROF_TICKS_USER), 3);
    assert_int_equal(counted(KPROF_TICKS_IDLE), 5);
    assert_int_equal(counted(KPROF_TICKS_MISSED), 7);
    assert_int_equal(profile.samples.count, 0);
}

TEST(pcs_in_no_image_count_as_outside)
{
    const uintfptr_t strays[] = {0, TEXT - 1, TEXT + TEXT_BYTES, TEXT - 2 * GIB, UINTPTR_MAX};

    begin(KPROF_SAMPLES);
    for (unsigned n = 0; n < 5; n++)
        profclock(1, 0, strays[n]);
    read_back();
    assert_int_equal(counted(KPROF_TICKS_OUTSIDE), 5);
    assert_int_equal(status_now().sample_slots_used, 0);
}

TEST(zero_and_negative_tick_counts_are_ignored)
{
    begin(KPROF_SAMPLES);
    profclock(0, 0, TEXT);
    profclock(-1, 0, TEXT);
    read_back();
    assert_int_equal(profile.samples.count, 0);
}

static unsigned third_cpu(void)
{
    return 2;
}

TEST(samples_name_their_cpu)
{
    config.cpus = 3;
    config.current_cpu = third_cpu;
    begin(KPROF_SAMPLES);
    profclock(2, 0, TEXT);
    kprof_sample(&(struct kprof_tick){.pc = TEXT, .cpu = 1});
    read_back();
    assert_int_equal(profile.samples.count, 2);
    EACH (sample, profile.samples)
        assert_int_equal(sample->cpu, sample->amount);
}

TEST(ticks_from_an_unknown_cpu_are_counted_as_such)
{
    config.cpus = 2;
    begin(KPROF_SAMPLES);
    kprof_sample(&(struct kprof_tick){.pc = TEXT, .cpu = 2, .ticks = 3, .missed = 4});
    read_back();
    assert_int_equal(counted(KPROF_TICKS_BAD_CPU), 7);
    assert_int_equal(profile.samples.count, 0);
}

TEST(one_table_serves_any_cpu)
{
    begin(KPROF_SAMPLES);
    kprof_sample(&(struct kprof_tick){.pc = TEXT, .cpu = 9});
    read_back();
    assert_int_equal(ticks_at(TEXT), 1);
}

TEST(counts_pass_32_bits)
{
    config.sample_slots = 1;
    begin(KPROF_SAMPLES);
    for (int n = 0; n < 9; n++) {
        profclock(INT32_MAX, 0, TEXT);
        profclock(INT32_MAX, 0, TEXT + 1);
        profclock(INT32_MAX, 1, 0);
    }
    read_back();
    assert_int_equal(ticks_at(TEXT), 9ull * INT32_MAX);
    assert_int_equal(coarse_ticks(), 9ull * INT32_MAX);
    assert_int_equal(counted(KPROF_TICKS_USER), 9ull * INT32_MAX);
}

TEST(largest_tick_and_missed_counts_are_kept_whole)
{
    begin(KPROF_SAMPLES);
    for (int n = 0; n < 3; n++)
        kprof_sample(&(struct kprof_tick){.pc = TEXT, .ticks = UINT32_MAX, .missed = UINT32_MAX});
    read_back();
    assert_int_equal(ticks_at(TEXT), 3ull * UINT32_MAX);
    assert_int_equal(counted(KPROF_TICKS_MISSED), 3ull * UINT32_MAX);
}

#if KPROF_WIDE
TEST(pc_4_gib_away_does_not_pass_for_a_known_one)
{
    begin(KPROF_SAMPLES);
    profclock(1, 0, TEXT + 8);
    profclock(2, 0, TEXT + 8 + 4 * GIB);
    profclock(4, 0, TEXT + 8 - 4 * GIB);
    read_back();
    assert_int_equal(ticks_at(TEXT + 8), 1);
    assert_int_equal(counted(KPROF_TICKS_OUTSIDE), 6);
}
#endif

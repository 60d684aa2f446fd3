/* Start, stop, reset, the rate and the clock. */
#include "fixture.h"

static unsigned clock_hz, clock_calls;

/* Runs at multiples of 10 Hz, up to 20 kHz. */
static unsigned set_clock(unsigned hz)
{
    clock_calls++;
    return clock_hz = hz > 20000 ? 0 : hz / 10 * 10;
}

static void init_with_clock(unsigned rate_hz)
{
    clock_hz = clock_calls = 0;
    config.set_clock = set_clock;
    config.rate_hz = rate_hz;
    assert_ok(kprof_init(&config));
}

static void record(void)
{
    profclock(1, 0, TEXT);
    call(TEXT + 8, TEXT + 64);
}

static void assert_recorded(uint64_t ticks, uint64_t calls)
{
    read_back();
    assert_int_equal(exact_ticks(), ticks);
    assert_int_equal(all_calls(), calls);
}

TEST(each_mode_bit_records_only_its_own_kind)
{
    begin(KPROF_SAMPLES);
    record();
    assert_recorded(1, 0);
    assert_ok(kprof_start(KPROF_ARCS));
    record();
    assert_recorded(1, 1);
}

TEST(stop_keeps_counts_and_start_adds_to_them)
{
    begin(BOTH);
    record();
    assert_ok(kprof_stop());
    record();
    assert_recorded(1, 1);
    assert_ok(kprof_start(BOTH));
    record();
    assert_recorded(2, 2);
}

TEST(unknown_modes_are_refused_and_change_nothing)
{
    begin(BOTH);
    assert_int_equal(kprof_start(0), KPROF_EINVAL);
    assert_int_equal(kprof_start(KPROF_ARCS | 1u << 31), KPROF_EINVAL);
    assert_int_equal(status_now().mode, BOTH);
}

TEST(reset_zeroes_every_kind_of_count_and_recording_goes_on)
{
    config.sample_slots = config.arc_slots = 4;
    begin(BOTH);
    record();
    for (unsigned n = 1; n < 20; n++) {
        kprof_sample(&(struct kprof_tick){.pc = TEXT + n, .state = n % 3, .missed = 1});
        profclock(1, 0, n);
        call(TEXT + n, TEXT + 128);
        call(TEXT + n, n);
    }
    assert_ok(kprof_reset());
    read_back();
    assert_int_equal(profile.samples.count + profile.arcs.count + profile.counters.count, 0);
    record();
    assert_recorded(1, 1);
}

TEST(reset_does_not_start_a_stopped_profile)
{
    begin(BOTH);
    assert_ok(kprof_stop());
    assert_ok(kprof_reset());
    record();
    assert_recorded(0, 0);
}

TEST(clock_runs_only_while_sampling)
{
    init_with_clock(0);
    assert_ok(kprof_start(KPROF_ARCS));
    assert_int_equal(clock_calls, 0);
    assert_ok(kprof_start(BOTH));
    assert_ok(kprof_start(BOTH));
    assert_int_equal(clock_hz, KPROF_DEFAULT_RATE_HZ);
    assert_ok(kprof_start(KPROF_ARCS));
    assert_int_equal(clock_hz, 0);
    assert_ok(kprof_stop());
    assert_ok(kprof_stop());
    assert_ok(kprof_start(KPROF_SAMPLES));
    assert_int_equal(clock_hz, KPROF_DEFAULT_RATE_HZ);
    assert_ok(kprof_stop());
    assert_int_equal(clock_hz, 0);
    assert_int_equal(clock_calls, 4);
}

TEST(dump_carries_the_true_rate_of_the_clock)
{
    init_with_clock(1234);
    assert_ok(kprof_start(BOTH));
    assert_ok(kprof_stop());
    read_back();
    assert_int_equal(time_measure(&profile)->sample_hz, 1230);
}

TEST(failing_clock_leaves_profiling_off_until_the_rate_is_lowered)
{
    init_with_clock(30000);
    assert_int_equal(kprof_start(BOTH), KPROF_ECLOCK);
    record();
    assert_recorded(0, 0);
    assert_ok(kprof_set_rate(500));
    assert_ok(kprof_start(BOTH));
    assert_int_equal(clock_hz, 500);
}

TEST(new_rate_needs_sampling_off_and_no_samples)
{
    init_with_clock(1000);
    assert_ok(kprof_start(BOTH));
    assert_int_equal(kprof_set_rate(2000), KPROF_ERATE);
    assert_ok(kprof_set_rate(1000));
    profclock(1, 1, 0);
    assert_ok(kprof_stop());
    assert_int_equal(kprof_set_rate(2000), KPROF_ERATE);
    assert_ok(kprof_reset());
    assert_ok(kprof_set_rate(2000));
    assert_int_equal(clock_hz, 0);
    assert_int_equal(status_now().rate_hz, 2000);
}

TEST(rates_out_of_range_are_refused)
{
    init_with_clock(1000);
    assert_int_equal(kprof_set_rate(0), KPROF_ECLOCK);
    assert_int_equal(kprof_set_rate(KPROF_MAX_RATE_HZ + 1), KPROF_ECLOCK);
    assert_int_equal(status_now().rate_hz, 1000);
}

TEST(fixed_clock_takes_only_its_own_rate)
{
    assert_ok(kprof_init(&config));
    assert_ok(kprof_set_rate(1000));
    assert_int_equal(kprof_set_rate(2000), KPROF_ECLOCK);
}

static int reset_from_inside(void *result, const void *bytes, kprof_size length)
{
    (void)bytes, (void)length;
    *(int *)result = kprof_reset();
    return 0;
}

TEST(second_control_call_is_told_busy)
{
    int result = 0;

    begin(BOTH);
    assert_ok(kprof_dump(reset_from_inside, &result));
    assert_int_equal(result, KPROF_EBUSY);
}

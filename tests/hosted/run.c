/* What the core knows of the recording itself. The counter has 10^9 Hz, and the clock 1000. */
#include <kprof/clock.h>
#include <math.h>

#include "events.h"

#define MS 1000000ull

static void run_for(unsigned milliseconds, unsigned ticks)
{
    now += milliseconds * MS;
    if (ticks)
        profclock((int)ticks, 0, TEXT);
}

TEST(the_duration_is_the_time_for_which_sampling_was_on)
{
    configure_events();
    begin(BOTH);
    run_for(100, 100);
    assert_ok(kprof_stop());
    run_for(900, 0);
    assert_ok(kprof_start(KPROF_ARCS));
    run_for(900, 0);
    assert_ok(kprof_start(BOTH));
    run_for(30, 30);
    read_back();
    assert_int_equal(profile.run.nanoseconds, 130 * MS);
    assert_int_equal(profile.run.ticks_due, 130);
    assert_int_equal(profile.run.ticks_short + profile.run.ticks_over, 0);
    assert_ok(kprof_reset());
    run_for(7, 7);
    kprof_freeze();
    run_for(900, 0);
    assert_int_equal(status_now().sampled_cycles, 7 * MS);
}

TEST(ticks_that_fall_short_or_run_over_are_counted)
{
    static const unsigned ticks[] = {0, 180, 1700, 1950, 2050, 4000};
    static const unsigned lost[] = {2000, 1820, 300, 0, 0, 0}, over[] = {0, 0, 0, 0, 0, 2000};

    configure_events();
    begin(KPROF_SAMPLES);
    for (size_t index = 0; index < sizeof ticks / sizeof *ticks; index++) {
        assert_ok(kprof_reset());
        run_for(2000, ticks[index]);
        read_back();
        assert_int_equal(profile.run.ticks_short, lost[index]);
        assert_int_equal(profile.run.ticks_over, over[index]);
    }
}

TEST(many_short_runs_without_a_tick_are_no_loss)
{
    configure_events();
    assert_ok(kprof_init(&config));
    for (int run = 0; run < 100; run++) {
        assert_ok(kprof_start(KPROF_SAMPLES));
        now += MS / 2;
        assert_ok(kprof_stop());
    }
    read_back();
    assert_int_equal(profile.run.ticks_due, 50);
    assert_int_equal(profile.run.ticks_short, 0);
}

TEST(a_stopped_profile_remembers_its_modes_until_a_reset)
{
    begin(KPROF_SAMPLES);
    assert_ok(kprof_start(KPROF_ARCS));
    assert_ok(kprof_stop());
    read_back();
    assert_int_equal(profile.run.flags, KPROF_RUN_KNOWN | BOTH);
    assert_ok(kprof_reset());
    read_back();
    assert_int_equal(profile.run.flags, KPROF_RUN_KNOWN);
}

static void entry_hook_only(void)
{
    enter(IN(F), G);
}

TEST(a_frozen_profiler_says_so_and_only_a_start_that_succeeds_thaws_it)
{
    configure_events();
    config.empty_function = entry_hook_only;
    begin(BOTH);
    kprof_freeze();
    assert_int_equal(kprof_start(KPROF_SAMPLES | KPROF_TRACE), KPROF_ENOEXIT);
    profclock(1, 0, TEXT);
    call(IN(F), G);
    assert_int_equal(status_now().mode | status_now().exact_ticks | status_now().calls, 0);
    assert_int_equal(status_now().frozen_mode, BOTH);
    read_back();
    assert_true(profile.run.flags & KPROF_RUN_FROZEN && !profile.mode);
    assert_ok(kprof_start(BOTH));
    profclock(1, 0, TEXT);
    assert_true(status_now().mode == BOTH && status_now().exact_ticks && !status_now().frozen_mode);
}

TEST(timing_is_calibrated_when_it_starts_from_frozen)
{
    configure_events();
    cycles_per_reading = 10;
    begin(KPROF_ARCS);
    kprof_freeze();
    assert_ok(kprof_start(KPROF_TIMING));
    enter(IN(F), G);
    now += 40;
    leave(G);
    read_back();
    assert_int_equal(ticks_at(G - 1), 40);
}

TEST(a_clock_is_independent_if_the_port_says_so_or_jitters_it)
{
    struct kprof_pacer pacer;

    for (int way = 0; way < 4; way++) {
        fixture_set_up(NULL);
        config.clock_is_independent = way == 1;
        begin(KPROF_SAMPLES);
        kprof_pacer_start(&pacer, 1000, 10, 0);
        if (way == 2)
            kprof_jitter(100);
        if (way == 3)
            kprof_pacer_advance(&pacer, 100);
        assert_ok(kprof_reset());
        read_back();
        assert_int_equal(!!(profile.run.flags & KPROF_RUN_INDEPENDENT), way != 0);
    }
}

TEST(jitter_is_uniform_around_its_period)
{
    static const uint32_t periods[] = {1, 2, 7, 2500, 100001, 0x7fffffff};
    const double draws = 100000;

    for (size_t index = 0; index < sizeof periods / sizeof *periods; index++) {
        double period = periods[index], half = periods[index] >> 1, sum = 0, squares = 0, pairs = 0;
        double variance = half * (half + 1) / 3, last = 0;

        for (int draw = 0; draw < draws; draw++) {
            double offset = kprof_jitter(periods[index]) - period;

            assert_true(fabs(offset) <= half);
            sum += offset;
            squares += offset * offset;
            pairs += offset * last;
            last = offset;
        }
        assert_true(fabs(sum) <= 4 * sqrt(variance * draws) + draws * period / 50000);
        assert_true(fabs(squares / draws - variance) <= variance / 50);
        assert_true(fabs(pairs / draws) <= variance / 50);
    }
}

TEST(cpus_are_apart_only_if_the_port_tells_them_apart)
{
    begin(KPROF_SAMPLES);
    read_back();
    assert_false(profile.run.flags & KPROF_RUN_CPUS_APART);

    fixture_set_up(NULL);
    configure_events();
    begin(KPROF_SAMPLES);
    read_back();
    assert_true(profile.run.flags & KPROF_RUN_CPUS_APART);
    this_cpu = 1;
    profclock(1, 0, TEXT);
    read_back();
    assert_false(profile.run.flags & KPROF_RUN_CPUS_APART);
}

TEST(each_pause_of_a_trace_for_a_dump_is_counted)
{
    configure_events();
    begin(KPROF_TRACE);
    for (unsigned dumps = 0; dumps < 3; dumps++) {
        read_trace(0);
        assert_int_equal(counted(KPROF_TRACE_PAUSES), dumps);
    }
}

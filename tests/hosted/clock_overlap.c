/* Calls that overlap another thread's set_clock. The callback itself plays the second thread. */
#include "fixture.h"

static struct kprof_process first, second;
static unsigned clock_hz, fastest_hz;
static void (*meanwhile)(void);
static int overlapping_result;

static unsigned set_clock(unsigned hz)
{
    void (*act)(void) = meanwhile;

    meanwhile = NULL;
    if (act)
        act();
    return clock_hz = hz <= fastest_hz ? hz : 0;
}

static void init_with_clock(unsigned limit_hz)
{
    first = second = (struct kprof_process){0};
    clock_hz = 0;
    fastest_hz = limit_hz;
    meanwhile = NULL;
    config.set_clock = set_clock;
    assert_ok(kprof_init(&config));
}

static void start_sampling(void)
{
    overlapping_result = kprof_start(KPROF_SAMPLES);
}

static void start_second(void)
{
    overlapping_result = startprofclock(&second);
}

TEST(a_start_during_a_failing_set_clock_does_not_succeed)
{
    init_with_clock(0);
    meanwhile = start_sampling;
    assert_int_equal(startprofclock(&first), KPROF_ECLOCK);
    assert_int_equal(overlapping_result, KPROF_EBUSY);
    assert_int_equal(status_now().mode, 0);
    assert_int_equal(kprof_start(KPROF_SAMPLES), KPROF_ECLOCK);
    fastest_hz = 1000;
    assert_ok(kprof_start(KPROF_SAMPLES));
    assert_ok(kprof_stop());
    assert_int_equal(clock_hz, 0);
}

TEST(a_process_is_not_profiled_by_a_clock_that_is_about_to_fail)
{
    init_with_clock(0);
    meanwhile = start_second;
    assert_int_equal(kprof_start(KPROF_SAMPLES), KPROF_ECLOCK);
    assert_int_equal(overlapping_result, KPROF_EBUSY);
    assert_false(kprof_process_is_profiled(&second));
}

TEST(a_start_during_a_stop_does_not_count_on_a_restart)
{
    init_with_clock(1000);
    assert_ok(startprofclock(&first));
    fastest_hz = 0;
    meanwhile = start_sampling;
    stopprofclock(&first);
    assert_int_equal(overlapping_result, KPROF_EBUSY);
    assert_int_equal(status_now().mode, 0);
}

static void try_a_rate_too_high(void)
{
    overlapping_result = kprof_set_rate(5000);
}

TEST(a_new_rate_is_not_accepted_untried)
{
    init_with_clock(1000);
    meanwhile = try_a_rate_too_high;
    assert_ok(startprofclock(&first));
    assert_int_equal(overlapping_result, KPROF_EBUSY);
    assert_int_equal(clock_hz, 1000);
    assert_int_equal(status_now().rate_hz, 1000);
}

static void fork_second(void)
{
    kprof_process_fork(&second, &first, 2);
}

TEST(a_child_forked_during_a_refused_rate_is_profiled_at_the_old_one)
{
    init_with_clock(1000);
    assert_ok(startprofclock(&first));
    meanwhile = fork_second;
    assert_int_equal(kprof_set_rate(5000), KPROF_ECLOCK);
    kprof_process_exit(&first);
    assert_true(kprof_process_is_profiled(&second));
    assert_int_equal(clock_hz, 1000);
    kprof_process_exit(&second);
    assert_int_equal(clock_hz, 0);
}

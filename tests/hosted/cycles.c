/* Counters that wrap or count down. `now` is the true time, of which the port sees a part. */
#include <kprof/clock.h>

#include "events.h"

#define CALLS 300

static kprof_u64 (*read_true_time)(void);
static uint64_t greatest;
static bool falls;

static kprof_u64 read_narrow_counter(void)
{
    uint64_t time = read_true_time(), value = greatest + 1 ? time % (greatest + 1) : time;

    return falls ? greatest - value : value;
}

static void configure_counter(uint64_t max, bool counts_down, bool is_declared)
{
    fixture_set_up(NULL);
    configure_events();
    config.event_slots = 8 * CALLS;
    config.sample_slots = config.arc_slots = 64;
    read_true_time = config.read_cycles;
    config.read_cycles = read_narrow_counter;
    greatest = max;
    falls = counts_down;
    config.cycles_max = is_declared ? max : 0;
    config.cycles_count_down = is_declared && counts_down;
}

/* Returns the time spent in G. Each step is up to `longest`, which is a multiple of 1024. */
static uint64_t make_calls(uint64_t longest, uint64_t *times)
{
    uint64_t seed = longest, inside = 0;

    for (unsigned event = 0; event < 2 * CALLS; event++) {
        uint64_t step = longest / 1024 * (1 + random_below(&seed, 1024));

        now += step;
        times[event] = now;
        inside += event % 2 ? step : 0;
        event % 2 ? leave(G) : enter(IN(F), G);
    }
    return inside;
}

static void assert_trace_has(const uint64_t *times)
{
    unsigned calls = 0;

    read_trace(0);
    EACH (event, traced)
        if (event->kind <= EVENT_EXIT)
            assert_int_equal(event->time, times[calls++]);
    assert_int_equal(calls, 2 * CALLS);
    assert_int_equal(counted(KPROF_EVENTS_UNFINISHED) + counted(KPROF_CYCLES_WENT_BACK), 0);
}

static const uint64_t maxima[] = {
    0xffff,           24999,           0xffffff, 0xffffffff, (1ull << 33) - 1, (1ull << 40) - 1,
    (1ull << 48) - 1, (1ull << 52) - 1};

TEST(a_trace_keeps_true_time_over_many_laps_of_any_counter)
{
    uint64_t times[2 * CALLS];

    for (size_t index = 0; index < 2 * sizeof maxima / sizeof *maxima; index++) {
        uint64_t max = maxima[index / 2];

        configure_counter(max, index % 2, true);
        begin(KPROF_TRACE);
        make_calls(max / 128 * 127, times);
        assert_true(now > 100 * max);
        assert_trace_has(times);
    }
}

TEST(timing_keeps_true_time_over_many_laps_of_any_counter)
{
    uint64_t times[2 * CALLS];

    for (size_t index = 0; index < 2 * sizeof maxima / sizeof *maxima; index++) {
        uint64_t inside;

        configure_counter(maxima[index / 2], index % 2, true);
        begin(KPROF_TIMING);
        inside = make_calls(maxima[index / 2] / 128 * 127, times);
        read_back();
        assert_int_equal(ticks_at(G - 1), inside);
    }
}

TEST(a_counter_of_64_bits_may_count_down)
{
    uint64_t times[2 * CALLS];

    configure_counter(UINT64_MAX, true, true);
    begin(KPROF_TRACE);
    make_calls(1ull << 40, times);
    assert_trace_has(times);
}

TEST(a_counter_of_32_bits_needs_no_declaration)
{
    uint64_t times[2 * CALLS];

    configure_counter(0xffffffff, false, false);
    begin(KPROF_TRACE);
    make_calls(1u << 30, times);
    assert_trace_has(times);
}

TEST(an_undeclared_narrow_counter_takes_the_blame_and_costs_no_event)
{
    uint64_t times[2 * CALLS];

    for (unsigned bits = 16; bits <= 40; bits += bits == 24 ? 16 : 8) {
        configure_counter((1ull << bits) - 1, false, false);
        begin(KPROF_TRACE);
        make_calls(1ull << (bits - 4), times);
        read_trace(0);
        assert_int_equal(count_events(EVENT_EXIT), CALLS);
        assert_int_equal(counted(KPROF_EVENTS_UNFINISHED), 0);
        assert_int_equal(counted(KPROF_CYCLES_WENT_BACK), now >> bits);
        assert_ok(kprof_stop());
        assert_int_equal(status_now().counters[KPROF_CYCLES_WENT_BACK], now >> bits);

        configure_counter((1ull << bits) - 1, false, false);
        begin(KPROF_TIMING);
        make_calls(1ull << (bits - 4), times);
        read_back();
        assert_int_equal(counted(KPROF_CYCLES_WENT_BACK), now >> bits);
    }
}

TEST(an_undeclared_falling_counter_takes_the_blame)
{
    uint64_t times[2 * CALLS];

    configure_counter(0xffffff, true, false);
    begin(KPROF_TRACE);
    make_calls(1024, times);
    read_trace(0);
    assert_int_equal(counted(KPROF_CYCLES_WENT_BACK), 2 * CALLS - 1);
    assert_int_equal(counted(KPROF_EVENTS_UNFINISHED), 0);
}

static void run_for_five_laps(void)
{
    for (int step = 0; step < 10; step++) {
        now += 0x8000;
        kprof_read_cycles();
    }
}

TEST(a_reading_that_is_preempted_for_whole_laps_is_made_again)
{
    configure_counter(0xffff, false, true);
    begin(KPROF_TRACE);
    interrupt_after_readings(1, run_for_five_laps);
    assert_int_equal(kprof_read_cycles(), 1000 + 5 * 0x10000);
}

TEST(samples_alone_see_every_lap)
{
    configure_counter(0xffff, true, true);
    begin(KPROF_SAMPLES);
    for (int tick = 0; tick < 100; tick++) {
        now += 50000;
        if (tick % 2)
            profclock(1, 0, TEXT);
        else
            kprof_sample(&(struct kprof_tick){.pc = TEXT});
    }
    assert_int_equal(status_now().sampled_cycles, 100 * 50000);
}

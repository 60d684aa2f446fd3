/* kprof_check, on a port whose counter also drives its clock. */
#include <kprof/check.h>

#include "fixture.h"

extern char __executable_start[], etext[];

static byte_vector said;
static uint64_t cycles, cycles_per_tick;

static void say(int character)
{
    PUSH(said, character);
}

static kprof_u64 run_clock(void)
{
    cycles += 100;
    if (cycles_per_tick && cycles % cycles_per_tick == 0)
        profclock(1, 0, (uintfptr_t)run_clock);
    return cycles;
}

static void configure_port(void)
{
    cycles_per_tick = 1000;
    config.cycles_hz = 1000000;
    config.read_cycles = run_clock;
    config.text_start = (uintfptr_t)__executable_start;
    config.text_end = (uintfptr_t)etext;
}

/* As if compiled with -finstrument-functions. */
static __attribute__((noinline)) void hooked_probe(kprof_inspect_fn *inspect, void *context)
{
    call((uintfptr_t)__builtin_return_address(0), (uintfptr_t)hooked_probe + 4);
    inspect(context, __builtin_return_address(0));
    __asm__ volatile("");
}

static void assert_finds(unsigned problems, kprof_probe_fn *probe, const char *text)
{
    said.count = 0;
    kprof_init(&config);
    assert_int_equal(kprof_check_with(say, probe), problems);
    PUSH(said, 0);
    assert_non_null(strstr((char *)said.items, text));
}

TEST(a_sound_port_passes_and_is_left_off_and_reset)
{
    configure_port();
    assert_finds(0, hooked_probe, "kprof: the port passed its check\n");
    assert_int_equal(status_now().mode | status_now().exact_ticks | status_now().calls, 0);
}

TEST(recording_goes_on_afresh_after_the_check)
{
    configure_port();
    begin(KPROF_SAMPLES);
    profclock(1, 0, (uintfptr_t)say);
    assert_finds(0, hooked_probe, "passed");
    assert_int_equal(status_now().mode, KPROF_SAMPLES);
    assert_int_equal(status_now().exact_ticks, 0);
}

TEST(a_clock_that_does_not_tick_is_named)
{
    configure_port();
    cycles_per_tick = 0;
    assert_finds(KPROF_BAD_CLOCK, hooked_probe, "not ticking");
}

TEST(a_wrong_rate_is_named_with_the_right_one)
{
    configure_port();
    cycles_per_tick = 4000;
    assert_finds(KPROF_BAD_RATE, hooked_probe,
                 "rate_hz is 1000, but the clock ticks at about 250 Hz");
}

static kprof_u64 read_stuck_counter(void)
{
    run_clock();
    return 7;
}

TEST(a_counter_that_stands_still_is_named)
{
    configure_port();
    config.read_cycles = read_stuck_counter;
    assert_finds(KPROF_BAD_RATE, hooked_probe, "counter stands still");
}

TEST(a_missing_rate_is_named)
{
    configure_port();
    config.rate_hz = 0;
    assert_finds(KPROF_BAD_RATE, hooked_probe, "rate_hz is 0");
}

TEST(a_text_range_that_misses_the_caller_is_named)
{
    configure_port();
    config.text_end = config.text_start + 64;
    assert_finds(KPROF_BAD_TEXT, hooked_probe, "text_start and text_end");
}

TEST(missing_hooks_are_named)
{
    configure_port();
    assert_finds(KPROF_BAD_HOOKS, kprof_check_probe, "hooks are not compiled in");
}

TEST(a_port_that_only_samples_passes_without_hooks)
{
    configure_port();
    config.arc_slots = 0;
    begin(KPROF_SAMPLES);
    assert_finds(0, kprof_check_probe, "passed its check\nkprof: it counts no calls");
    assert_ok(kprof_start(BOTH));
    assert_finds(KPROF_BAD_HOOKS, kprof_check_probe, "hooks are not compiled in");
}

TEST(markers_out_of_order_are_named)
{
    configure_port();
    config.btrap = config.text_start + 32;
    config.bintr = config.text_start + 16;
    config.eintr = config.text_start + 48;
    assert_finds(KPROF_BAD_MARKERS, hooked_probe, "in the order user, btrap, bintr, eintr");
}

TEST(a_start_that_failed_is_named)
{
    assert_ok(kprof_init(&config));
    kprof_start(KPROF_STACKS);
    assert_finds(KPROF_BAD_CONFIG, hooked_probe,
                 "kprof: kprof_start failed: invalid argument: mode must be");
}

TEST(any_other_refusal_is_passed_on)
{
    config.arena_bytes = 100;
    assert_finds(KPROF_BAD_CONFIG, hooked_probe, "arena is too small");
}

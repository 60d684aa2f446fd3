/* Self time, against a counter whose every reading costs 10 cycles. */
#include "events.h"

#define TIMED (KPROF_TIMING | KPROF_ARCS)

static void begin_timing(void)
{
    cycles_per_reading = 10;
    begin(TIMED);
    kprof_trap_leave();
}

static uint64_t cycles_in(uintfptr_t function)
{
    return ticks_at(function - 1) + ticks_at(IN(function) - 1);
}

static void call_for(uintfptr_t caller, uintfptr_t function, uint64_t cycles)
{
    enter(IN(caller), function);
    now += cycles;
    leave(function);
}

TEST(each_function_gets_its_own_cycles_without_those_of_the_hooks)
{
    configure_events();
    begin_timing();
    enter(IN(H), F);
    for (int call = 0; call < 100; call++) {
        now += 3;
        call_for(F, G, 40);
    }
    now += 7;
    leave(F);
    read_back();
    assert_false(time_measure(&profile)->is_sampled);
    assert_int_equal(cycles_in(F), 307);
    assert_int_equal(cycles_in(G), 4000);
    assert_int_equal(cycles_in(H), 0);
    assert_int_equal(calls_at(IN(F), G), 100);
}

static void handler_for_500_cycles(void)
{
    kprof_trap_enter(KPROF_INTERRUPT, 1, 0, IN(G) - 1);
    call_for(H, H, 500);
    kprof_trap_leave();
}

TEST(an_interrupt_is_billed_to_its_handler_wherever_it_lands)
{
    configure_events();
    begin_timing();
    /* Each hook reads the counter twice. */
    for (unsigned reading = 1; reading <= 4; reading++) {
        assert_ok(kprof_reset());
        kprof_trap_leave();
        interrupt_after_readings(reading, handler_for_500_cycles);
        call_for(F, G, 1000);
        read_back();
        assert_int_equal(cycles_in(H), 500);
        assert_in_range(cycles_in(G), 1000, 1020);
        assert_in_range(cycles_in(F), 0, 20);
    }
}

TEST(user_mode_and_other_threads_are_not_billed_to_a_function)
{
    configure_events();
    begin_timing();
    enter(IN(H), F);
    now += 100;
    call_for(F, G, 0);
    kprof_thread_switch(2);
    kprof_trap_leave();
    now += 90000;
    kprof_trap_enter(KPROF_SYSCALL, 1, 1, 0x1000);
    kprof_thread_switch(1);
    now += 11;
    leave(F);
    read_back();
    assert_int_equal(cycles_in(F), 111);
    assert_int_equal(counted(KPROF_TICKS_USER), 90000);
}

TEST(an_interval_may_be_longer_than_32_bits)
{
    configure_events();
    begin_timing();
    call_for(F, G, 5ull << 32 | 77);
    read_back();
    assert_int_equal(cycles_in(G), 5ull << 32 | 77);
}

TEST(a_pause_is_billed_to_no_one)
{
    configure_events();
    begin_timing();
    enter(IN(F), G);
    assert_ok(kprof_stop());
    now += 1000000;
    assert_ok(kprof_start(TIMED));
    leave(G);
    call_for(F, G, 5);
    read_back();
    assert_int_equal(exact_ticks(), 5);
}

TEST(intervals_shorter_than_the_overhead_are_made_up_for)
{
    configure_events();
    begin_timing();
    for (int call = 0; call < 1000; call++)
        call_for(F, G, call % 2 ? 6 : (uint64_t)-4);
    read_back();
    assert_int_equal(cycles_in(G), 1000);
}

static void move_to_cpu_1(void)
{
    kprof_thread_switch(0);
    now += 700;
    this_cpu = 1;
    kprof_thread_switch(1);
}

TEST(a_hook_that_moves_to_another_cpu_takes_no_time_from_the_first)
{
    configure_events();
    config.cpus = 2;
    begin_timing();
    enter(IN(F), G);
    interrupt_after_readings(1, move_to_cpu_1);
    leave(G);
    this_cpu = 0;
    leave(H);
    read_back();
    assert_in_range(cycles_in(G), 0, 20);
    assert_in_range(cycles_in(H), 700, 800);
}

TEST(samples_and_timing_do_not_mix)
{
    configure_events();
    begin(BOTH);
    profclock(1, 0, F);
    assert_ok(kprof_stop());
    assert_int_equal(kprof_start(TIMED), KPROF_EMIXED);
    assert_ok(kprof_reset());
    assert_ok(kprof_start(TIMED));
    kprof_trap_leave();
    call_for(F, G, 5);
    profclock(1000, 0, F);
    assert_int_equal(kprof_start(BOTH), KPROF_EMIXED);
    assert_int_equal(status_now().exact_ticks, 5);
    assert_int_equal(status_now().mode, TIMED);
}

TEST(modes_that_exclude_each_other_are_invalid)
{
    static const unsigned modes[] = {KPROF_TIMING | KPROF_SAMPLES, KPROF_TIMING | KPROF_TRACE,
                                     KPROF_TRACE | KPROF_ARCS, KPROF_OVERWRITE | KPROF_ARCS,
                                     KPROF_TIMING | KPROF_STACKS};

    configure_events();
    begin(KPROF_TRACE | KPROF_OVERWRITE | KPROF_SAMPLES);
    for (size_t index = 0; index < sizeof modes / sizeof *modes; index++)
        assert_int_equal(kprof_start(modes[index]), KPROF_EINVAL);
}

static void entry_hook_only(void)
{
    enter(IN(F), G);
}

TEST(a_kernel_without_exit_hooks_is_refused_and_goes_on_as_it_was)
{
    configure_events();
    config.empty_function = entry_hook_only;
    begin(KPROF_ARCS);
    assert_int_equal(kprof_start(TIMED), KPROF_ENOEXIT);
    assert_int_equal(kprof_start(KPROF_TRACE), KPROF_ENOEXIT);
    call(IN(F), G);
    assert_int_equal(status_now().calls, 1);
}

static kprof_u64 hooked_counter(void)
{
    enter(IN(F), G);
    leave(G);
    return now;
}

TEST(an_instrumented_counter_is_refused_rather_than_recursed_into)
{
    configure_events();
    config.read_cycles = hooked_counter;
    assert_ok(kprof_init(&config));
    assert_int_equal(kprof_start(TIMED), KPROF_EHOOKED);
    assert_int_equal(kprof_start(KPROF_TRACE), KPROF_EHOOKED);
}

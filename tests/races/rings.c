/*
 * Traces and timing. Threads with one CPU's number stand for its interrupts and its preemption, and
 * for a thread that has moved on since it chose that ring.
 */
#include "../hosted/events.h"
#include "race.h"

#define EVENTS 10
#define WRITERS 3

/* When each writer's nth hook began and ended. Its address says which it is. */
static struct {
    uint64_t begun, ended;
} times[WRITERS][EVENTS];

static kprof_u64 read_counter(void)
{
    return ADD(&now, 1);
}

static unsigned cpu_of_thread(void)
{
    return this_thread % config.cpus;
}

static void begin_events(unsigned mode, unsigned slots)
{
    configure_events();
    memset(times, 0, sizeof times);
    config.cpus = 1 + choose(2);
    config.current_cpu = cpu_of_thread;
    config.read_cycles = read_counter;
    config.event_slots = slots;
    config.label_slots = config.thread_slots = 4;
    begin(mode);
}

static uintfptr_t function(unsigned writer, unsigned n)
{
    return F + 4 * (writer * EVENTS + n);
}

static void write_events(void)
{
    for (unsigned n = 0; n < EVENTS; n++) {
        STORE(&times[this_thread][n].ended, UINT64_MAX);
        STORE(&times[this_thread][n].begun, read_counter());
        HOOK(enter(IN(H), function(this_thread, n)));
        STORE(&times[this_thread][n].ended, read_counter());
    }
}

/* Checks that each call in the trace is there once, on its CPU and with its own time. Counts them.
 */
static unsigned check_calls(unsigned cpu)
{
    bool is_seen[WRITERS * EVENTS] = {0};
    unsigned calls = 0;

    read_trace(cpu);
    EACH (event, traced) {
        unsigned number = (unsigned)(event->value - F) / 4;

        if (event->kind != EVENT_ENTER)
            continue;
        assert_true(number < WRITERS * EVENTS && !is_seen[number]);
        assert_int_equal(number / EVENTS % config.cpus, cpu);
        assert_in_range(event->time, LOAD(&times[number / EVENTS][number % EVENTS].begun),
                        LOAD(&times[number / EVENTS][number % EVENTS].ended));
        is_seen[number] = true;
        calls++;
    }
    return calls;
}

static unsigned check_all_calls(void)
{
    return check_calls(0) + (config.cpus > 1 ? check_calls(1) : 0);
}

RACE(a_ring_holds_each_event_once_or_counts_it_as_dropped)
{
    unsigned calls;

    begin_events(KPROF_TRACE, choose(2) ? 32 : 64);
    for (unsigned n = choose(16); n--;)
        leave(G);
    if (choose(2))
        now = (1ull << 32) - choose(60); /* so that the high half changes */
    RUN_TOGETHER(write_events, write_events, write_events);
    calls = check_all_calls();
    assert_int_equal(calls + counted(KPROF_EVENTS_DROPPED), WRITERS * EVENTS);
    assert_int_equal(counted(KPROF_EVENTS_UNFINISHED), 0);
}

static void dump_twice(void)
{
    for (unsigned n = 0; n < 2; n++) {
        give_way();
        check_calls(0);
        /* Each hook in flight may hold a call and a start, or may overwrite as many. */
        assert_true(counted(KPROF_EVENTS_UNFINISHED) <= 2 * WRITERS);
    }
}

RACE(a_dump_reads_no_half_of_an_event)
{
    begin_events(KPROF_TRACE | choose(2) * KPROF_OVERWRITE, 64);
    RUN_TOGETHER(write_events, write_events, write_events, dump_twice);
}

static jmp_buf preempted;
static unsigned hook_steps;
static bool hook_has_run, hook_has_ended;

static void preempt(void)
{
    longjmp(preempted, 1);
}

/* It passed the gate before the dump shut that, and is preempted after `hook_steps`. */
static void late_hook(void)
{
    hook_has_run = true;
    if (setjmp(preempted) == 0) {
        interrupt_after(hook_steps, preempt);
        kprof_ring_put(1, G | 3, 0);
        cancel_interrupt();
        hook_has_ended = true;
    }
}

static void dump_with_late_hook(unsigned exits, unsigned dump_steps)
{
    set_up_round();
    begin_events(KPROF_TRACE | KPROF_OVERWRITE, 32);
    for (unsigned n = 0; n < exits; n++)
        leave(G);
    write_events();
    hook_has_run = false;
    interrupt_after(dump_steps, late_hook);
    assert_int_equal(check_calls(0), EVENTS);
    cancel_interrupt();
    assert_true(counted(KPROF_EVENTS_UNFINISHED) <= 2);
    assert_true(counted(KPROF_EVENTS_OVERWRITTEN) <= 1 + exits + EVENTS + 2 - 32);
}

/* Else the oldest event gets the newest time, and all that follow seem older than the ring. */
TEST(a_hook_that_overwrites_during_a_dump_costs_only_its_own_slot)
{
    for (hook_steps = 0; !hook_has_ended; hook_steps++)
        for (unsigned dump_steps = 0; dump_steps == 0 || hook_has_run; dump_steps += 23)
            dump_with_late_hook(40, dump_steps);
}

/* The start, these exits and the calls fill the ring exactly. */
TEST(a_ring_that_turns_while_a_dump_measures_it_keeps_its_events)
{
    hook_steps = UINT32_MAX;
    for (unsigned dump_steps = 0; dump_steps == 0 || hook_has_run; dump_steps++)
        dump_with_late_hook(32 - 1 - EVENTS, dump_steps);
}

RACE(a_flight_recorder_counts_every_slot_that_it_overwrites)
{
    unsigned calls, before = 8 + choose(32);

    begin_events(KPROF_TRACE | KPROF_OVERWRITE, 32);
    config.cpus = 1;
    for (unsigned n = 0; n < before; n++)
        leave(G);
    RUN_TOGETHER(write_events, write_events, write_events);
    calls = check_calls(0);
    assert_int_equal(calls, WRITERS * EVENTS);
    assert_int_equal(counted(KPROF_EVENTS_OVERWRITTEN), 1 + before + WRITERS * EVENTS - 32);
    assert_int_equal(counted(KPROF_EVENTS_UNFINISHED), 0);
}

static void assert_ring_records(void)
{
    leave(H);
    read_trace(0);
    assert_true(traced.count > 0 && traced.items[traced.count - 1].value == H);
}

static void reset_and_filter(void)
{
    const struct kprof_range all = {TEXT, TEXT + TEXT_BYTES};

    for (unsigned n = 0; n < 2; n++) {
        assert_ok(kprof_reset());
        assert_ok(kprof_set_filters(&all, 1));
    }
}

RACE(a_reset_leaves_a_ring_that_works)
{
    maybe_quiesce();
    begin_events(KPROF_TRACE | choose(2) * KPROF_OVERWRITE, 64);
    for (unsigned n = choose(64); n--;)
        leave(G);
    RUN_TOGETHER(write_events, write_events, write_events, reset_and_filter);
    /* Without quiesce, a hook that is held up across the reset may garble an event. */
    if (config.quiesce)
        check_all_calls();
    assert_ring_records();
}

static void fill_ring(void)
{
    begin_events(KPROF_TRACE, 32);
    for (unsigned n = 1; n < 32; n++)
        leave(G);
}

static void write_one(void)
{
    leave(G);
}

static void reset(void)
{
    assert_ok(kprof_reset());
}

static void start_overwriting(void)
{
    assert_ok(kprof_start(KPROF_TRACE | KPROF_OVERWRITE));
}

TEST(a_hook_that_found_the_ring_full_does_not_stop_it_once_it_has_room)
{
    interrupt_each_step(fill_ring, write_one, reset, assert_ring_records);
    interrupt_each_step(fill_ring, write_one, start_overwriting, assert_ring_records);
}

static kprof_u64 read_work(void)
{
    return LOAD(&now);
}

static void work_and_leave(void)
{
    for (unsigned n = 0; n < EVENTS; n++) {
        ADD(&now, 100);
        HOOK(enter(IN(F), G), leave(G));
    }
}

static void restart_timing(void)
{
    assert_ok(kprof_stop());
    assert_ok(kprof_start(KPROF_TIMING | KPROF_ARCS));
}

static uint64_t time_together(void (*last)(void))
{
    configure_events();
    config.read_cycles = read_work;
    begin(KPROF_TIMING | KPROF_ARCS);
    kprof_trap_leave();
    RUN_TOGETHER(work_and_leave, work_and_leave, last);
    read_back();
    return all_ticks();
}

RACE(timing_bills_no_cycle_twice_and_counts_every_call)
{
    assert_in_range(time_together(work_and_leave), 100, 3 * EVENTS * 100);
    assert_int_equal(calls_at(IN(F), G), 3 * EVENTS);
}

RACE(a_new_start_of_timing_bills_no_cycle_twice)
{
    assert_true(time_together(restart_timing) <= 2 * EVENTS * 100);
}

/* The real trace hooks on the real TSC, with signals standing in for interrupts. */
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "../events.h"
#include "traced.h"

extern char __executable_start[], etext[];
static volatile unsigned signals;

static void begin_trace(unsigned mode, unsigned slots)
{
    static uint64_t arena[1 << 21];

    config.arena = arena;
    config.arena_bytes = sizeof arena;
    config.text_start = (uintfptr_t)__executable_start;
    config.text_end = (uintfptr_t)etext;
    config.empty_function = traced_nothing;
    config.event_slots = slots;
    begin(mode);
}

TEST(a_gap_longer_than_the_short_timestamp_is_measured_whole)
{
    uint64_t before, after;

    begin_trace(KPROF_TRACE, 64);
    traced_nothing();
    before = KPROF_ARCH_READ_CYCLES();
    while ((after = KPROF_ARCH_READ_CYCLES()) - before < 1ull << 32)
        usleep(10000);
    traced_nothing();
    read_trace(0);
    assert_int_equal(count_events(EVENT_EXIT), 2);
    assert_in_range(traced.items[3].time, before - (1u << 31), before);
    assert_in_range(traced.items[4].time, after, KPROF_ARCH_READ_CYCLES());
}

static void on_timer(int signal)
{
    kprof_trap_enter(KPROF_INTERRUPT, (unsigned)signal, 0, 0);
    traced_handler();
    kprof_trap_leave();
    signals++;
}

TEST(a_flight_recorder_stays_balanced_under_signals)
{
    int depth = 0, lowest = 0, highest = 0;

    begin_trace(KPROF_TRACE | KPROF_OVERWRITE, 1 << 20);
    assert_ok(sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_timer}, NULL));
    assert_ok(setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL));
    for (unsigned batch = 0; batch < 100 || signals < 1000; batch++)
        traced_loop(10000);
    assert_ok(setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL));
    read_trace(0);
    EACH (event, traced) {
        depth += (event->kind == EVENT_ENTER) - (event->kind == EVENT_EXIT);
        lowest = depth < lowest ? depth : lowest;
        highest = depth > highest ? depth : highest;
    }
    assert_true(count_events(EVENT_INTERRUPT) > 0);
    assert_true(count_events(EVENT_ENTER) > 1 << 18);
    assert_in_range(highest - lowest, 3, 4 + counted(KPROF_EVENTS_UNFINISHED));
    assert_in_range(counted(KPROF_EVENTS_UNFINISHED), 0, 1);
}

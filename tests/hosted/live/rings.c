/* Rings that drain. */
#include "link.h"

static event_list script;

static void play(uint64_t *seed)
{
    static unsigned thread;
    struct event event = {.kind = random_below(seed, EVENT_START), .value = random_below(seed, 20)};

    now += (uint64_t)random_below(seed, 1000) << (random_below(seed, 100) ? 4 : 24);
    event.time = now;
    switch (event.kind) {
    case EVENT_ENTER:
    case EVENT_EXIT:
        event.value = event.value % 2 ? F : H;
        event.kind == EVENT_ENTER ? enter(IN(G), event.value) : leave(event.value);
        break;
    case EVENT_LEAVE:
    case EVENT_THREAD_END:
        event.value = 0;
        event.kind == EVENT_LEAVE ? kprof_trap_leave() : kprof_thread_exit();
        break;
    case EVENT_SWITCH:
        kprof_thread_switch(event.value = (++thread % 19 + 1) << (event.value ? 0 : 20));
        break;
    case EVENT_MARK:
        kprof_mark("mark", event.value);
        break;
    default:
        kprof_trap_enter(event.kind - EVENT_SYSCALL, event.value, 0, 0);
    }
    PUSH(script, event);
}

static void begin_trace(void)
{
    configure_stream(false);
    init_stream();
    assert_ok(kprof_start(KPROF_TRACE));
    script.count = 0;
}

static bool is_same_event(const struct event *a, const struct event *b)
{
    return a->kind == b->kind && a->time == b->time && a->value == b->value;
}

TEST(a_small_ring_carries_every_event_for_many_laps)
{
    uint64_t seed = 1;

    begin_trace();
    for (unsigned step = 0; step < 20000; step++) {
        play(&seed);
        if (step % 8 == 7 || !random_below(&seed, 4))
            flush_stream();
    }
    read_stream();
    list_events(0);
    assert_int_equal(traced.count, 2 + script.count);
    for (size_t index = 0; index < script.count; index++)
        assert_true(is_same_event(&traced.items[2 + index], &script.items[index]));
    assert_int_equal(counted(KPROF_EVENTS_DROPPED) + counted(KPROF_EVENTS_UNFINISHED) +
                         counted(KPROF_CYCLES_WENT_BACK),
                     0);
    assert_string_equal(profile.recordings.items->labels.items->text, "mark");
}

TEST(on_a_slow_link_each_gap_is_marked_with_the_events_that_it_lacks)
{
    uint64_t seed = 2, lost = 0;
    size_t next = 0, gaps = 0;

    begin_trace();
    for (unsigned step = 0; step < 20000; step++) {
        play(&seed);
        link_room = 2;
        poll_stream();
    }
    flush_stream();
    play(&seed);
    read_stream();
    list_events(0);
    EACH (event, traced) {
        if (event->kind == EVENT_LOST) {
            lost += event->value;
            next += event->value;
            gaps++;
        } else if (event->kind < EVENT_START && is_same_event(event, &script.items[next])) {
            next++;
        } else if (event->kind < EVENT_START) { /* to the thread that a gap has left running */
            assert_true(event->kind == EVENT_SWITCH && event[-1].kind >= EVENT_START);
        }
    }
    assert_int_equal(next, script.count);
    assert_true(gaps > 20 && lost > 5000);
    assert_int_equal(counted(KPROF_EVENTS_DROPPED), lost);
}

TEST(a_hook_that_never_finishes_holds_the_ring_up_for_only_a_round)
{
    struct kprof_timeline *timeline;

    begin_trace();
    timeline = kprof_timeline_at(kprof_core.arena, 0);
    kprof_mark("before", 1);
    timeline->head += sizeof(struct kprof_event);
    kprof_mark("after", 2);
    flush_stream();
    assert_int_equal(read_session(wire.items, wire.count, 0, (struct time_range){0}),
                     READ_COMPLETE);
    list_events(0);
    assert_int_equal(count_events(EVENT_MARK), 1);
    next_round();
    for (unsigned mark = 0; mark < 100; mark++) {
        kprof_mark("later", 3);
        flush_stream();
    }
    read_stream();
    list_events(0);
    assert_int_equal(count_events(EVENT_MARK), 102);
    assert_int_equal(counted(KPROF_EVENTS_UNFINISHED), 1);
}

TEST(after_a_stop_nothing_waits_behind_an_unfinished_hook)
{
    begin_trace();
    kprof_mark("before", 1);
    kprof_timeline_at(kprof_core.arena, 0)->head += sizeof(struct kprof_event);
    kprof_mark("after", 2);
    read_stream();
    list_events(0);
    assert_true(count_events(EVENT_MARK) == 2 && counted(KPROF_EVENTS_UNFINISHED) == 1);
}

TEST(a_hook_that_stores_laps_late_makes_no_false_event)
{
    struct kprof_timeline *timeline;
    struct kprof_event late = {0}, *slot;

    begin_trace();
    timeline = kprof_timeline_at(kprof_core.arena, 0);
    slot = kprof_ring_slot(timeline, timeline->head) + 9;
    for (unsigned event = 0; event < 2 * 64 + 16; event++) {
        now += 10;
        enter(IN(F), G);
        late = event == 16 ? *slot : late;
        if (event < 2 * 64)
            flush_stream();
    }
    *slot = late;
    read_stream();
    list_events(0);
    assert_true(count_events(EVENT_ENTER) == 2 * 64 + 15 && counted(KPROF_EVENTS_UNFINISHED) == 1);
}

static int refuse(void *context, const void *bytes, kprof_size length)
{
    (void)context, (void)bytes, (void)length;
    return 1;
}

TEST(times_stay_whole_after_a_dump_that_failed_to_reset)
{
    begin_trace();
    for (unsigned mark = 0; mark < 3; mark++) {
        now += 1ull << 32;
        kprof_mark("mark", mark);
        flush_stream();
    }
    assert_int_equal(kprof_dump_and_reset(refuse, NULL), KPROF_EWRITE);
    kprof_mark("mark", 3);
    read_stream();
    list_events(0);
    assert_int_equal(traced.items[traced.count - 1].time, now);
}

/* The round that is under way at the start began with recording off. */
static void saturate_link(void)
{
    configure_stream(false);
    config.event_slots = 1024;
    init_stream();
    link_room = 0;
    poll_stream();
    assert_ok(kprof_start(KPROF_TRACE | KPROF_SAMPLES));
    for (unsigned step = 0; step < 10000; step++) {
        now += ROUND / 250;
        profclock(1, 0, TEXT + 8);
        kprof_mark("mark", step);
        link_room = 4;
        poll_stream();
    }
}

TEST(events_that_fill_the_link_do_not_keep_counts_out)
{
    saturate_link();
    assert_int_equal(read_session(wire.items, wire.count, 0, (struct time_range){0}),
                     READ_COMPLETE);
    assert_in_range(ticks_at(TEXT + 8), 8000, 10000);
}

TEST(a_range_is_not_called_complete_if_it_lacks_events_that_came_late)
{
    const struct time_range range = {true, 3, 5, false};
    size_t marks;

    saturate_link();
    read_stream();
    assert_int_equal(read_session(wire.items, wire.count, 0, range), READ_COMPLETE);
    list_events(0);
    marks = count_events(EVENT_MARK);
    for (size_t at = 0; at < wire.count; at += 200) {
        wire.items[at] ^= 1;
        if (read_session(wire.items, wire.count, 0, range) == READ_COMPLETE) {
            list_events(0);
            assert_int_equal(count_events(EVENT_MARK), marks);
        }
        wire.items[at] ^= 1;
    }
}

TEST(a_reset_empties_a_ring_that_is_half_drained)
{
    uint64_t seed = 3;

    begin_trace();
    for (unsigned resets = 0; resets < 9; resets++) {
        for (unsigned step = 0; step < 20 * resets + 5; step++) {
            flush_stream();
            play(&seed);
        }
        assert_ok(kprof_reset());
    }
    for (unsigned mark = 0; mark < 100; mark++) {
        kprof_mark("mark", mark);
        flush_stream();
    }
    read_stream();
    list_events(0);
    assert_true(sessions == 10 && count_events(EVENT_MARK) == 100 && !count_events(EVENT_LOST));
}

TEST(a_flight_recorder_is_left_for_a_dump)
{
    configure_stream(false);
    init_stream();
    assert_ok(kprof_start(KPROF_TRACE | KPROF_OVERWRITE));
    for (unsigned mark = 0; mark < 100; mark++) {
        kprof_mark("mark", mark);
        next_round();
    }
    read_stream();
    assert_int_equal(profile.recordings.count, 0);
    read_trace(0);
    assert_int_equal(traced.items[traced.count - 1].value, 99);
}

TEST(a_dump_of_a_ring_that_nothing_drains_has_its_first_events_and_counts_the_rest)
{
    begin_trace();
    for (unsigned mark = 0; mark < 100; mark++)
        kprof_mark("mark", mark);
    read_trace(0);
    assert_int_equal(count_events(EVENT_MARK), 31);
    assert_int_equal(counted(KPROF_EVENTS_DROPPED), 69);
}

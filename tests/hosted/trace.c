/* The ring, from the hooks' C side to the host's reader. */
#include "events.h"

#define FLIGHT (KPROF_TRACE | KPROF_OVERWRITE)

static void assert_event(size_t index, enum event_kind kind, uint64_t time, uint64_t value)
{
    assert_in_range(index, 0, traced.count - 1);
    assert_int_equal(traced.items[index].kind, kind);
    assert_int_equal(traced.items[index].time, time);
    assert_int_equal(traced.items[index].value, value);
}

static void assert_last(enum event_kind kind, uint64_t time, uint64_t value)
{
    assert_event(traced.count - 1, kind, time, value);
}

static void enter_many(unsigned count)
{
    while (count--) {
        now++;
        enter(IN(F), G);
    }
}

TEST(every_kind_of_event_comes_back_with_its_time)
{
    configure_events();
    begin(KPROF_TRACE);
    kprof_thread_name(70000, "a name that is longer than there is room for");
    enter(IN(F), G);
    now = 1010;
    kprof_trap_enter(KPROF_INTERRUPT, 33, 0, G);
    kprof_mark("label", 0xfedcba98);
    kprof_thread_exit();
    now = 1500;
    kprof_thread_switch(70000);
    kprof_trap_leave();
    leave(H);
    read_trace(0);
    assert_int_equal(traced.count, 9);
    assert_int_equal(traced.items[1].kind, EVENT_START);
    assert_event(2, EVENT_ENTER, 1000, G);
    assert_event(3, EVENT_INTERRUPT, 1010, 33);
    assert_event(4, EVENT_MARK, 1010, 0xfedcba98);
    assert_int_equal(traced.items[5].kind, EVENT_THREAD_END);
    assert_event(6, EVENT_SWITCH, 1500, 70000);
    assert_int_equal(traced.items[7].kind, EVENT_LEAVE);
    assert_event(8, EVENT_EXIT, 1500, H);
    assert_int_equal(profile.recordings.items->labels.items->number, traced.items[4].label);
    assert_string_equal(profile.recordings.items->labels.items->text, "label");
    assert_string_equal(profile.recordings.items->threads.items->text, "a name that is longer t");
}

TEST(a_full_ring_keeps_the_first_events_stops_every_cpu_and_counts_the_rest)
{
    configure_events();
    config.cpus = 2;
    begin(KPROF_TRACE);
    enter_many(100);
    this_cpu = 1;
    enter_many(5);
    read_trace(0);
    assert_last(EVENT_ENTER, 1063, G); /* the start took a slot */
    assert_int_equal(counted(KPROF_EVENTS_DROPPED), 100 - 63 + 5);
    assert_int_equal(status_now().events, 64);
}

TEST(a_flight_recorder_keeps_the_last_events_at_every_position)
{
    configure_events();
    begin(FLIGHT);
    for (unsigned events = 63; events < 300; events++) {
        assert_ok(kprof_reset());
        enter_many(events);
        read_trace(0);
        assert_last(EVENT_ENTER, now, G);
        assert_int_equal(count_events(EVENT_ENTER), events == 63 ? 63 : 64);
        assert_int_equal(counted(KPROF_EVENTS_OVERWRITTEN), events + 1 - 64);
        assert_int_equal(counted(KPROF_EVENTS_UNFINISHED), 0);
    }
}

/* Gaps of every size, some far beyond the short timestamp, with switches to threads of any width.
 */
TEST(times_and_threads_are_exact_wherever_the_ring_begins)
{
    uint64_t seed = 6, times[400], threads[400];

    configure_events();
    begin(FLIGHT);
    for (unsigned count = 1; count <= 400; count++) {
        uint64_t thread = 0;
        size_t index = count;

        now += 1 + ((uint64_t)random_below(&seed, 8) << random_below(&seed, 37));
        threads[count - 1] = count > 1 && random_below(&seed, 9)
                                 ? threads[count - 2]
                                 : random_below(&seed, 3) << random_below(&seed, 31);
        kprof_thread_switch(threads[count - 1]);
        times[count - 1] = now;
        enter(IN(F), G);
        read_trace(0);
        index -= count_events(EVENT_ENTER);
        assert_true(count - index >= (count < 6 ? count : 6));
        EACH (event, traced) {
            if (event->kind == EVENT_RUNNING || event->kind == EVENT_SWITCH)
                thread = event->value;
            if (event->kind != EVENT_ENTER)
                continue;
            assert_int_equal(event->time, times[index]);
            assert_int_equal(thread, threads[index++]);
        }
        assert_int_equal(counted(KPROF_EVENTS_UNFINISHED), 0);
    }
}

static void short_interrupt(void)
{
    now += 50;
    kprof_trap_enter(KPROF_INTERRUPT, 1, 0, F);
    kprof_trap_leave();
}

TEST(an_event_that_is_interrupted_after_its_stamp_is_stamped_again)
{
    configure_events();
    begin(KPROF_TRACE);
    interrupt_after_readings(1, short_interrupt);
    enter(IN(F), G);
    read_trace(0);
    assert_int_equal(count_events(EVENT_INTERRUPT), 1);
    assert_last(EVENT_ENTER, 1050, G);
}

static void migrate(void)
{
    kprof_thread_switch(2);
    this_cpu = 1;
    kprof_thread_switch(1);
}

TEST(an_event_follows_its_thread_to_another_cpu)
{
    configure_events();
    config.cpus = 2;
    begin(KPROF_TRACE);
    kprof_thread_switch(1);
    interrupt_after_readings(1, migrate);
    enter(IN(F), G);
    read_trace(0);
    assert_int_equal(count_events(EVENT_ENTER), 0);
    read_trace(1);
    assert_last(EVENT_ENTER, 1000, G);
}

/* As an assembly hook does first. */
static struct kprof_event *take_slot(void)
{
    struct kprof_timeline *timeline = kprof_timeline_at(kprof_core.arena, 0);

    timeline->head += sizeof(struct kprof_event);
    return kprof_ring_slot(timeline, timeline->head) - 1;
}

TEST(a_slot_that_was_taken_and_not_filled_is_counted_and_never_read)
{
    configure_events();
    begin(FLIGHT);
    for (unsigned before = 10; before < 200; before += 64) {
        assert_ok(kprof_reset());
        enter_many(before);
        take_slot();
        leave(H);
        take_slot()->time = (kprof_u32)now;
        read_trace(0);
        assert_int_equal(traced.items[traced.count - 2].kind, EVENT_LOST);
        assert_last(EVENT_EXIT, now, H);
        assert_int_equal(counted(KPROF_EVENTS_UNFINISHED), 2);
    }
}

TEST(a_store_that_comes_a_whole_lap_late_is_not_taken_for_an_event)
{
    struct kprof_event *slot;

    configure_events();
    begin(FLIGHT);
    enter_many(10);
    slot = take_slot();
    enter_many(80);
    for (kprof_u32 stamp = 1010; stamp < 100000; stamp *= 50) {
        *slot = (struct kprof_event){stamp, H ^ kprof_timeline_at(kprof_core.arena, 0)->tag};
        read_trace(0);
        assert_int_equal(count_events(EVENT_ENTER), 63);
        assert_int_equal(counted(KPROF_EVENTS_UNFINISHED), 1);
    }
}

TEST(an_interrupt_finishes_a_turn_that_it_finds_half_made)
{
    configure_events();
    begin(FLIGHT);
    enter_many(63);
    kprof_timeline_at(kprof_core.arena, 0)->head = KPROF_HEAD_TURNING;
    assert_int_equal(status_now().events, 64);
    leave(H);
    read_trace(0);
    assert_int_equal(count_events(EVENT_ENTER), 63);
    assert_last(EVENT_EXIT, now, H);
}

TEST(filters_keep_calls_in_their_ranges_and_every_trap)
{
    struct kprof_range ranges[KPROF_FILTERS_MAX + 1] = {{F - 4, F}, {H - 4, H + 4}};

    configure_events();
    begin(KPROF_TRACE);
    assert_int_equal(kprof_set_filters(ranges, 3), KPROF_ERANGE);
    assert_int_equal(kprof_set_filters(ranges, KPROF_FILTERS_MAX + 1), KPROF_EINVAL);
    assert_ok(kprof_set_filters(ranges, 2));
    for (uintfptr_t pc = F - 8; pc < H + 16; pc += 4)
        leave(pc);
    short_interrupt();
    assert_ok(kprof_set_filters(NULL, 0));
    leave(G);
    read_trace(0);
    assert_int_equal(count_events(EVENT_EXIT), 1 + 2 + 1);
    assert_int_equal(count_events(EVENT_INTERRUPT), 1);
}

TEST(a_freeze_holds_until_the_next_start)
{
    configure_events();
    begin(FLIGHT);
    leave(F);
    kprof_freeze();
    read_trace(0);
    enter_many(100);
    kprof_mark("late", 1);
    read_trace(0);
    assert_last(EVENT_EXIT, 1000, F);
    assert_ok(kprof_start(FLIGHT));
    leave(H);
    read_trace(0);
    assert_last(EVENT_EXIT, 1100, H);
    assert_int_equal(count_events(EVENT_START), 2);
}

static int write_with_hooks(void *vector, const void *bytes, kprof_size length)
{
    enter_many(100);
    return append_bytes(vector, bytes, length);
}

TEST(a_dump_does_not_overwrite_the_trace_that_it_writes)
{
    configure_events();
    begin(FLIGHT);
    leave(F);
    assert_ok(kprof_dump(write_with_hooks, &dumped));
    read_trace(0);
    assert_last(EVENT_EXIT, 1000, F);
}

TEST(modules_that_took_turns_at_one_address_keep_their_own_events)
{
    static const char *const turns[] = {"first", "second", "first", "first"};

    configure_events();
    begin(KPROF_TRACE);
    for (size_t turn = 0; turn < 4; turn++) {
        assert_ok(add_module(turns[turn], MODULE));
        now++;
        leave(MODULE + 8);
        assert_ok(kprof_image_remove(MODULE));
    }
    now++;
    leave(MODULE + 8);
    read_trace(0);
    for (size_t turn = 0; turn < 4; turn++)
        assert_int_equal(traced.items[2 + turn].image, image_named(turns[turn]));
    assert_int_equal(traced.items[6].image, NO_IMAGE);
}

/* Each visit has one event. Gives the image that it is billed to, or null. */
static const char *image_of_visit(size_t visit)
{
    uint32_t image = traced.items[2 + visit].image;

    return image == NO_IMAGE ? NULL : profile.images.items[image].name;
}

static void visit(const char *name)
{
    int error = add_module(name, MODULE);

    now += 10;
    enter(IN(F), MODULE + 8);
    now += 10;
    if (!error)
        assert_ok(kprof_image_remove(MODULE));
    now += 10;
}

TEST(a_module_without_a_slot_is_billed_to_no_other)
{
    configure_events();
    config.image_slots = 2;
    begin(KPROF_TRACE);
    for (size_t turn = 0; turn < 11; turn++)
        visit(turn % 2 ? "refused" : "first");
    assert_ok(kprof_stop());
    read_trace(0);
    /* The slot keeps four absences, so it gives the second visit up. */
    for (size_t turn = 0; turn < 11; turn++) {
        if (turn % 2 || turn == 2)
            assert_null(image_of_visit(turn));
        else
            assert_string_equal(image_of_visit(turn), "first");
    }
    assert_int_equal(counted(KPROF_IMAGES_REFUSED), 5);
    assert_int_equal(status_now().outside_events, 6);
}

TEST(a_module_that_is_reloaded_alone_keeps_every_visit)
{
    configure_events();
    config.image_slots = 2;
    begin(KPROF_TRACE);
    for (size_t turn = 0; turn < 30; turn++)
        visit("first");
    read_trace(0);
    for (size_t turn = 0; turn < 30; turn++)
        assert_string_equal(image_of_visit(turn), "first");
}

TEST(a_label_takes_one_slot_and_a_full_table_leaves_marks_unnamed)
{
    char label[] = "a";

    configure_events();
    config.label_slots = 2;
    begin(KPROF_TRACE);
    for (unsigned mark = 0; mark < 6; mark++) {
        label[0] = (char)('a' + mark % 3);
        kprof_mark(label, mark);
    }
    read_trace(0);
    assert_int_equal(profile.recordings.items->labels.count, 2);
    assert_int_equal(traced.items[2].label, traced.items[5].label);
    assert_int_equal(traced.items[2].label + traced.items[3].label, 3);
    assert_int_equal(traced.items[4].label, 0);
}

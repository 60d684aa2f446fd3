/* The names of threads, the labels of marks, and each thread's ticks. */
#include "kern/arena/names.h"
#include "../hosted/events.h"
#include "race.h"

#define NAMES 4

/* A name is one letter, repeated, that says whose it is. No two have the same length. */
static void give_name(unsigned thread, unsigned variant)
{
    char text[KPROF_LABEL_MAX + 1] = {0};

    memset(text, (int)('a' + 2 * thread + variant), 1 + 2 * thread + variant);
    kprof_thread_name(thread, text);
}

/* Checks that each name is whole and its own thread's. Returns their variants, as a set of bits. */
static unsigned read_names(void)
{
    struct kprof_arena *arena = kprof_core.arena;
    unsigned found = 0;

    for (unsigned slot = 0; slot < arena->threads.count; slot++) {
        char text[KPROF_LABEL_MAX];
        unsigned length;
        uint32_t thread = kprof_name_read(kprof_item(arena, &arena->threads, slot), text, &length);

        if (thread == 0)
            continue;
        assert_int_equal((length - 1) / 2, thread);
        for (unsigned index = 0; index < length; index++)
            assert_int_equal(text[index], 'a' + length - 1);
        found |= 1u << length >> 1;
    }
    return found;
}

static void name_any(void)
{
    for (unsigned n = 0; n < NAMES; n++)
        give_name(1 + choose(4), choose(2));
}

static void read_often(void)
{
    for (unsigned n = 0; n < 2 * NAMES; n++)
        read_names();
    read_back();
}

RACE(threads_that_contend_for_a_slot_do_not_mix_their_names)
{
    config.thread_slots = 1 + choose(2);
    begin(KPROF_SAMPLES);
    RUN_TOGETHER(name_any, name_any, name_any, read_often);
    assert_int_not_equal(read_names(), 0);
}

static void name_the_first(void)
{
    give_name(1, 0);
}

RACE(a_new_name_replaces_all_that_a_thread_was_given_at_once)
{
    config.thread_slots = 4;
    begin(KPROF_SAMPLES);
    RUN_TOGETHER(name_the_first, name_the_first, name_the_first);
    give_name(1, 1);
    assert_int_equal(read_names(), 1u << 3);
}

static void fill_names(void)
{
    config.thread_slots = 2;
    begin(KPROF_SAMPLES);
    give_name(3, 0);
    give_name(4, 0);
}

static void name_the_second(void)
{
    give_name(2, 0);
}

static void assert_both_are_named(void)
{
    assert_int_equal(read_names(), 1u << 2 | 1u << 4);
}

TEST(two_new_threads_displace_the_two_oldest_names_and_not_each_other)
{
    interrupt_each_step(fill_names, name_the_first, name_the_second, assert_both_are_named);
}

static const char *const labels[] = {"one", "another", "a third"};

static kprof_u64 read_counter(void)
{
    return ADD(&now, 1);
}

static void mark(void)
{
    for (unsigned n = 0; n < NAMES; n++) {
        unsigned label = choose(3);

        kprof_mark(labels[label], label);
    }
}

RACE(each_mark_has_its_own_label)
{
    configure_events();
    config.read_cycles = read_counter;
    begin(KPROF_TRACE);
    RUN_TOGETHER(mark, mark, mark);
    read_trace(0);
    assert_int_equal(count_events(EVENT_MARK), 3 * NAMES);
    EACH (event, traced) {
        const char *text = "";

        EACH (label, profile.recordings.items->labels)
            text = event->kind == EVENT_MARK && label->number == event->label ? label->text : text;
        assert_string_equal(text, event->kind == EVENT_MARK ? labels[event->value] : "");
    }
}

/* By thread. In the dumps, thread 0 stands for those that found no slot. */
static uint64_t ticks_given[5], ticks_found[5];

static void tick(void)
{
    for (unsigned n = 0; n < 2 * NAMES; n++) {
        unsigned thread = 1 + choose(4), ticks = 1 + choose(2) * 1000;

        ADD(&ticks_given[thread], ticks);
        kprof_sample(&(struct kprof_tick){.pc = TEXT, .thread = thread, .ticks = ticks});
    }
}

static void take_ticks(void)
{
    take_back();
    EACH (thread, profile.processes)
        ticks_found[thread->id] += thread->unstacked;
}

static void take_twice(void)
{
    take_ticks();
    take_ticks();
}

RACE(each_tick_is_its_own_threads_or_among_the_rest)
{
    uint64_t rest = 0;

    memset(ticks_given, 0, sizeof ticks_given);
    memset(ticks_found, 0, sizeof ticks_found);
    config.thread_slots = 2;
    begin(KPROF_SAMPLES);
    RUN_TOGETHER(take_twice, tick, tick, tick);
    take_ticks();
    for (unsigned thread = 1; thread <= 4; thread++) {
        assert_true(ticks_found[thread] == ticks_given[thread] || ticks_found[thread] == 0);
        rest += ticks_given[thread] - ticks_found[thread];
    }
    assert_int_equal(ticks_found[0], rest);
}

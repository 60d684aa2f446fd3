/* kprof_dump_and_reset, while every table goes on counting. */
#include "fixture.h"

#define PLACES 40

struct totals {
    uint64_t ticks, calls, of_threads;
};
static struct totals made, found;
static uint64_t seed;
static int writes_left;

/* The tables are too small, so every kind of counter gets its share. */
static void count_something(void)
{
    uintfptr_t pc =
        (random_below(&seed, 8) ? TEXT : MODULE) + 64 + 16 * random_below(&seed, PLACES);
    struct kprof_registers registers = {0};
    struct kprof_tick tick = {.pc = pc, .state = random_below(&seed, 3), .thread = 1 + pc % 7};

    tick.registers = random_below(&seed, 2) ? &registers : NULL;
    kprof_sample(&tick);
    call(TEXT + 8, pc);
    made.ticks++;
    made.of_threads++;
    made.calls++;
}

static int write_while_counting(void *vector, const void *bytes, kprof_size length)
{
    for (int count = 0; count < 5; count++)
        count_something();
    append_bytes(vector, bytes, length);
    return --writes_left == 0;
}

static void begin_counting(void)
{
    fixture_set_up(NULL);
    made = found = (struct totals){0};
    seed = 1;
    config.sample_slots = config.arc_slots = config.stack_slots = 16;
    config.thread_slots = 4;
    begin(BOTH | KPROF_STACKS);
    assert_ok(add_module("gone", MODULE));
    for (int count = 0; count < 500; count++)
        count_something();
    assert_ok(kprof_image_remove(MODULE));
}

static void add_what_was_read(void)
{
    EACH (sample, profile.samples) {
        found.ticks += sample->amount;
        found.of_threads += sample->frame ? sample->amount : 0;
    }
    for (unsigned id = 0; id < KPROF_TICK_COUNTERS; id++)
        found.ticks += counted(id);
    EACH (process, profile.processes)
        found.of_threads += process->unstacked;
    found.calls += all_calls() + counted(KPROF_CALLS_DROPPED) + counted(KPROF_CALLS_OUTSIDE);
}

TEST(every_count_is_in_exactly_one_dump)
{
    begin_counting();
    for (int dump = 0; dump < 20; dump++) {
        dumped.count = 0;
        writes_left = -1;
        assert_ok(kprof_dump_and_reset(write_while_counting, &dumped));
        assert_int_equal(read_bytes(dumped.items, dumped.count), READ_COMPLETE);
        assert_int_equal(profile.images.count, dump ? 1 : 2);
        add_what_was_read();
    }
    read_back();
    add_what_was_read();
    assert_memory_equal(&found, &made, sizeof made);
}

TEST(a_failed_write_leaves_what_was_not_written)
{
    int error = KPROF_EWRITE;

    for (int writes = 3; error; writes++) {
        begin_counting();
        dumped.count = 0;
        writes_left = writes;
        error = kprof_dump_and_reset(write_while_counting, &dumped);
        assert_true(error == KPROF_EWRITE || writes > 10);
        read_bytes(dumped.items, dumped.count);
        add_what_was_read();
        read_back();
        add_what_was_read();
        assert_memory_equal(&found, &made, sizeof made);
    }
}

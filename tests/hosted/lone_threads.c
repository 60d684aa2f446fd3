/* Threads without a process: their samples and their names. */
#include "fixture.h"

static void tick_in(unsigned thread, unsigned ticks, bool with_stack)
{
    struct kprof_registers registers = {0};

    kprof_sample(&(struct kprof_tick){
        .pc = TEXT, .thread = thread, .ticks = ticks, .registers = with_stack ? &registers : NULL});
}

static const struct process *thread_with(uint64_t id)
{
    EACH (process, profile.processes)
        if (process->flags & KPROF_PROCESS_IS_THREAD && process->id == id)
            return process;
    fail();
    return NULL;
}

TEST(threads_are_counted_and_named_with_or_without_stacks)
{
    config.stack_slots = 64;
    begin(KPROF_SAMPLES | KPROF_STACKS);
    kprof_thread_name(7, "old");
    kprof_thread_name(7, "logger");
    kprof_thread_name(0x20001000, "a name that is longer than a slot");
    tick_in(7, 1, false);
    tick_in(7, 299, false);
    tick_in(0x20001000, 100, true);
    tick_in(9, 1, false);
    tick_in(0, 5, false);
    read_back();
    assert_int_equal(profile.processes.count, 3);
    assert_string_equal(thread_with(7)->name, "logger");
    assert_int_equal(thread_with(7)->unstacked, 300);
    assert_string_equal(thread_with(9)->name, "");
    assert_string_equal(thread_with(0x20001000)->name, "a name that is longer t");
    assert_int_equal(thread_with(0x20001000)->unstacked, 0);
    EACH (sample, profile.samples)
        if (sample->frame)
            assert_int_equal(profile.processes.items[sample->process].id, 0x20001000);
}

TEST(a_dump_of_stacks_names_only_the_threads_in_them)
{
    config.stack_slots = 64;
    begin(KPROF_SAMPLES | KPROF_STACKS);
    kprof_thread_name(7, "sampled");
    kprof_thread_name(8, "never sampled");
    tick_in(7, 1, true);
    read_back();
    assert_string_equal(thread_with(7)->name, "sampled");
    assert_null(memmem(dumped.items, dumped.count, "never", 5));
}

TEST(threads_that_are_aligned_addresses_all_keep_their_names)
{
    char name[] = "a";

    config.thread_slots = 16;
    begin(KPROF_SAMPLES);
    for (unsigned thread = 1; thread <= 16; thread++, name[0]++) {
        kprof_thread_name(thread << 12, name);
        tick_in(thread << 12, thread, false);
    }
    read_back();
    for (unsigned thread = 1; thread <= 16; thread++) {
        assert_int_equal(thread_with(thread << 12)->name[0], 'a' + thread - 1);
        assert_int_equal(thread_with(thread << 12)->unstacked, thread);
    }
}

TEST(full_tables_sum_the_rest_and_forget_the_oldest_name)
{
    config.thread_slots = 2;
    config.quiesce = always_quiet;
    begin(KPROF_SAMPLES);
    for (unsigned thread = 1; thread <= 3; thread++) {
        kprof_thread_name(thread, "named");
        tick_in(thread, 10 * thread, false);
    }
    read_back();
    assert_string_equal(thread_with(1)->name, "");
    assert_string_equal(thread_with(2)->name, "named");
    assert_int_equal(thread_with(0)->unstacked, 30);
    assert_ok(kprof_reset());
    tick_in(3, 4, false);
    read_back();
    assert_int_equal(profile.processes.count, 1);
    assert_string_equal(thread_with(3)->name, "named");
}

#include "race.h"

/* Odd during a hook. Each has one writer, so the threads that record learn nothing of each other.
 */
static uint64_t hook_edges[THREADS_MAX];

void set_up_round(void)
{
    fixture_set_up(NULL);
    config.sample_slots = config.arc_slots = 8;
    config.coarse_bins = config.retired_slots = config.value_slots = 2;
    memset(hook_edges, 0, sizeof hook_edges);
}

void interrupt_each_step(void (*prepare)(void), void (*act)(void), void (*interrupt)(void),
                         void (*check)(void))
{
    for (unsigned step = 0;; step++) {
        set_up_round();
        prepare();
        interrupt_after(step, interrupt);
        act();
        if (cancel_interrupt()) {
            assert_true(step > 1);
            return;
        }
        check();
    }
}

void pass_hook_edge(void)
{
    __atomic_store_n(&hook_edges[this_thread], hook_edges[this_thread] + 1, __ATOMIC_SEQ_CST);
}

static uint64_t edges_of(unsigned thread)
{
    return __atomic_load_n(&hook_edges[thread], __ATOMIC_SEQ_CST);
}

static unsigned count_hooks(unsigned with_those_in_flight)
{
    uint64_t sum = 0;

    for (unsigned thread = 0; thread < THREADS_MAX; thread++)
        sum += (edges_of(thread) + with_those_in_flight) / 2;
    return (unsigned)sum;
}

unsigned hooks_begun(void)
{
    return count_hooks(1);
}

unsigned hooks_ended(void)
{
    return count_hooks(0);
}

int wait_for_hooks(void)
{
    for (unsigned thread = 0; thread < THREADS_MAX; thread++)
        for (uint64_t edges = edges_of(thread); edges % 2 && edges_of(thread) == edges;)
            give_way();
    return 1;
}

void maybe_quiesce(void)
{
    config.quiesce = choose(2) ? wait_for_hooks : NULL;
}

void take_back(void)
{
    dumped.count = 0;
    assert_ok(kprof_dump_and_reset(append_bytes, &dumped));
    assert_int_equal(read_bytes(dumped.items, dumped.count), READ_COMPLETE);
}

uint64_t all_ticks(void)
{
    uint64_t sum = 0;

    EACH (sample, profile.samples)
        sum += sample->amount;
    /* A sample with a stack is never among the counters. */
    EACH (counter, profile.counters)
        sum += counter->id <= KPROF_TICKS_BAD_CPU ? counter->value : 0;
    return sum;
}

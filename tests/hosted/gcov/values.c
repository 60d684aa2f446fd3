/* The value profilers, called as GCC's code calls them, on counters laid out by hand. */
#include <pthread.h>

#include "../fixture.h"
#include "kern/gcov/gcov.h"

void __gcov_interval_profiler(uint64_t *counters, int64_t value, int start, unsigned steps);
void __gcov_pow2_profiler(uint64_t *counters, uint64_t value);
void __gcov_average_profiler(uint64_t *counters, uint64_t value);
void __gcov_ior_profiler(uint64_t *counters, uint64_t value);
void __gcov_topn_values_profiler(uint64_t *counters, uint64_t value);
void __gcov_indirect_call_profiler_v4(uint64_t identity, void *function);
extern __thread struct {
    void *callee;
    uint64_t *counters;
} __gcov_indirect_call;

static uint64_t counters[5];

static void begin_with_slots(unsigned slots)
{
    config.gcov_counters = (struct kprof_section){counters, counters + 5};
    config.value_slots = slots;
    assert_ok(kprof_init(&config));
}

static uint64_t count_of(uint64_t value)
{
    uint64_t count = 0;

    for (struct kprof_value *node = (void *)counters[2]; node; node = node->next)
        count += node->value == value ? node->count : 0;
    return count;
}

TEST(an_interval_has_a_counter_for_each_step_and_for_each_side)
{
    for (int64_t value = -10; value < 10; value++)
        __gcov_interval_profiler(counters, value, -1, 3);
    assert_memory_equal(counters, ((uint64_t[]){1, 1, 1, 8, 9}), sizeof counters);
}

TEST(powers_of_two_sums_and_bits_are_exact_beyond_32_bits)
{
    for (uint64_t value = 0; value <= 8; value++) {
        __gcov_pow2_profiler(counters, value << 30);
        __gcov_average_profiler(counters + 2, value << 30);
        __gcov_ior_profiler(counters + 4, value << 30);
    }
    assert_memory_equal(counters, ((uint64_t[]){5, 4, 36ull << 30, 9, 15ull << 30}),
                        sizeof counters);
}

TEST(a_value_that_comes_late_and_often_displaces_a_rare_one)
{
    begin_with_slots(100);
    for (uint64_t value = 0; value < 96; value++)
        __gcov_topn_values_profiler(counters, value % 32);
    for (int time = 0; time < 50; time++)
        __gcov_topn_values_profiler(counters, 1000);
    assert_int_equal(counters[0], 146);
    assert_int_equal(counters[1], 32);
    assert_int_equal(count_of(1000), 48);
    assert_int_equal(count_of(31), 3);
}

TEST(a_full_table_counts_its_losses_and_only_a_quiet_reset_empties_it)
{
    begin_with_slots(2);
    for (int is_quiet = 0; is_quiet < 3; is_quiet++) {
        for (uint64_t value = 0; value < 5; value++)
            __gcov_topn_values_profiler(counters, value);
        read_back();
        assert_int_equal(counted(KPROF_VALUES_DROPPED), is_quiet == 1 ? 5 : 3);
        kprof_core.quiesce = is_quiet ? always_quiet : NULL;
        assert_ok(kprof_reset());
        assert_int_equal(counters[0] | counters[1] | counters[2], 0);
    }
}

TEST(only_the_function_that_was_called_indirectly_is_counted_and_only_once)
{
    __gcov_topn_values_profiler(counters, 1); /* before kprof_init */
    begin_with_slots(10);
    for (int is_right = 0; is_right < 2; is_right++) {
        __gcov_indirect_call.counters = counters;
        __gcov_indirect_call.callee = &config;
        __gcov_indirect_call_profiler_v4(77, is_right ? (void *)&config : &profile);
        __gcov_indirect_call_profiler_v4(77, &config);
    }
    assert_int_equal(counters[0], 1);
    assert_int_equal(count_of(77), 1);
}

static void *offer_values(void *unused)
{
    for (uint64_t round = 0; round < 200000; round++)
        __gcov_topn_values_profiler(counters, round % 20);
    return unused;
}

TEST(threads_that_share_a_site_lose_no_count)
{
    pthread_t threads[4];

    begin_with_slots(100);
    for (int n = 0; n < 4; n++)
        assert_ok(pthread_create(&threads[n], NULL, offer_values, NULL));
    for (int n = 0; n < 4; n++)
        assert_ok(pthread_join(threads[n], NULL));
    assert_int_equal(counters[1], 20);
    for (uint64_t value = 0; value < 20; value++)
        assert_int_equal(count_of(value), 40000);
}

/* The lists of values that -fprofile-generate keeps for each site. */
#include "race.h"

#define OFFERS 8
#define LIST_MAX 32

void __gcov_topn_values_profiler(uint64_t *counters, uint64_t value);

static struct site {
    uint64_t total, length;
    struct kprof_value *list;
} site;
static unsigned offered[LIST_MAX + 4];

/* Both halves differ, so that a mixture of two values is none. */
static uint64_t value_of(unsigned number)
{
    return number * 0x100000001ull;
}

static void offer(unsigned number)
{
    ADD(&offered[number], 1);
    HOOK(__gcov_topn_values_profiler(&site.total, value_of(number)));
}

static void begin_values(void)
{
    site = (struct site){0};
    memset(offered, 0, sizeof offered);
    config.gcov_counters = (struct kprof_section){&site, &site + 1};
    config.value_slots = 64;
    assert_ok(kprof_init(&config));
}

/* Checks that no value has more than it was offered. Returns the sum of the counts. */
static uint64_t check_list(void)
{
    uint64_t counts[LIST_MAX + 4] = {0}, sum = 0;

    for (const struct kprof_value *node = site.list; node; node = node->next) {
        unsigned number = (unsigned)node->value;

        assert_true(number < LIST_MAX + 4 && node->value == value_of(number));
        counts[number] += node->count;
        assert_in_range(counts[number], 1, offered[number]);
        sum += node->count;
    }
    return sum;
}

static void offer_few(void)
{
    for (unsigned n = 0; n < OFFERS; n++)
        offer(choose(4));
}

RACE(threads_that_grow_one_list_count_each_value_exactly)
{
    unsigned distinct = 0;

    begin_values();
    RUN_TOGETHER(offer_few, offer_few, offer_few);
    for (unsigned number = 0; number < 4; number++)
        distinct += offered[number] != 0;
    assert_int_equal(check_list(), 3 * OFFERS);
    assert_int_equal(site.total, 3 * OFFERS);
    assert_int_equal(site.length, distinct);
}

static void offer_newcomers(void)
{
    for (unsigned n = 0; n < 2; n++)
        offer(choose(4) ? LIST_MAX + this_thread : 0);
}

RACE(a_value_that_displaces_another_is_whole_and_inherits_no_count)
{
    begin_values();
    for (unsigned number = 0; number < LIST_MAX; number++)
        offer(number);
    RUN_TOGETHER(offer_newcomers, offer_newcomers, offer_newcomers);
    assert_true(check_list() >= LIST_MAX);
    assert_int_equal(site.total, LIST_MAX + 6);
}

static unsigned before_last_reset;

static void reset_twice(void)
{
    for (unsigned n = 0; n < 2; n++) {
        before_last_reset = hooks_ended();
        assert_ok(kprof_reset());
    }
}

RACE(a_reset_leaves_a_reader_no_half_of_a_pointer)
{
    maybe_quiesce();
    begin_values();
    RUN_TOGETHER(reset_twice, offer_few, offer_few);
    assert_true(check_list() <= 2 * OFFERS - before_last_reset);
}

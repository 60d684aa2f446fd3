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
    static void *high_arena; /* so that neither half of a pointer into it is zero */

    if (!high_arena)
        high_arena = allocate(config.arena_bytes, 1);
    assert_true((uintptr_t)high_arena >> 32 != 0);
    config.arena = high_arena;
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

static void begin_with_a_full_list(void)
{
    begin_values();
    for (unsigned number = 0; number < LIST_MAX; number++)
        offer(number);
}

RACE(a_value_that_displaces_another_is_whole_and_inherits_no_count)
{
    begin_with_a_full_list();
    RUN_TOGETHER(offer_newcomers, offer_newcomers, offer_newcomers);
    assert_true(check_list() >= LIST_MAX);
    assert_int_equal(site.total, LIST_MAX + 6);
}

static void offer_one(void)
{
    offer(LIST_MAX);
}

static void offer_another(void)
{
    offer(LIST_MAX + 1);
}

static void assert_list_is_full(void)
{
    assert_int_equal(check_list(), LIST_MAX);
}

TEST(two_values_that_displace_the_same_one_do_not_mix)
{
    interrupt_each_step(begin_with_a_full_list, offer_one, offer_another, assert_list_is_full);
}

static void reset(void)
{
    assert_ok(kprof_reset());
}

static void follow_list(void)
{
    assert_true(!site.list || (uintptr_t)site.list - (uintptr_t)config.arena < config.arena_bytes);
    assert_true(!site.list || check_list() == LIST_MAX);
}

TEST(a_reset_leaves_a_reader_no_half_of_a_pointer)
{
    interrupt_each_step(begin_with_a_full_list, reset, follow_list, follow_list);
}

static unsigned before_last_reset;

static void reset_twice(void)
{
    for (unsigned n = 0; n < 2; n++) {
        before_last_reset = hooks_ended();
        assert_ok(kprof_reset());
    }
}

RACE(a_list_holds_only_what_came_during_or_after_the_last_reset)
{
    maybe_quiesce();
    begin_values();
    RUN_TOGETHER(reset_twice, offer_few, offer_few);
    assert_true(check_list() <= 2 * OFFERS - before_last_reset);
}

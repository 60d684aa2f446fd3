/* One count. With 32-bit words, its carry is a second step, which others may come before. */
#include "atomics.h"
#include "race.h"

#define ADDS 6ull

static struct kprof_count count;
static uint64_t first, taken;

static void add_much(void)
{
    for (unsigned n = 0; n < ADDS; n++) {
        kprof_count_add(&count, KPROF_COUNT_STEP_MAX - n);
        kprof_count_add_wide(&count, 0x1fffffff0);
    }
}

RACE(carries_that_overlap_all_arrive)
{
    count = (struct kprof_count){0};
    RUN_TOGETHER(add_much, add_much, add_much);
    assert_int_equal(kprof_count_read(&count), 3 * (ADDS * (0x7fffffff + 0x1fffffff0) - 15));
}

static void begin_below_a_carry(void)
{
    count = (struct kprof_count){0};
    first = ((1ull + choose(4)) << 31) - 1 - choose(ADDS);
    taken = 0;
    kprof_count_add_wide(&count, first);
}

static void add_ones(void)
{
    for (unsigned n = 0; n < ADDS; n++)
        HOOK(kprof_count_add(&count, 1));
}

static void read_often(void)
{
    for (unsigned n = 0; n < 2 * ADDS; n++) {
        uint64_t least = first + hooks_ended(), value = kprof_count_read(&count);

        assert_in_range(value, least, first + hooks_begun());
    }
}

RACE(a_reader_never_sees_half_a_carry)
{
    begin_below_a_carry();
    RUN_TOGETHER(read_often, add_ones, add_ones);
    assert_int_equal(kprof_count_read(&count), first + 2 * ADDS);
}

static void take_often(void)
{
    for (unsigned n = 0; n < 3; n++) {
        uint64_t least = first + hooks_ended();

        taken += kprof_count_take(&count);
        assert_in_range(taken, least, first + hooks_begun());
    }
}

RACE(a_take_loses_no_addition_and_no_carry)
{
    begin_below_a_carry();
    RUN_TOGETHER(take_often, add_ones, add_ones);
    assert_int_equal(taken + kprof_count_read(&count), first + 2 * ADDS);
}

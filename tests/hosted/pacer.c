#include <kprof/clock.h>

#include "fixture.h"

#define START 123456789012345u

/* 1193182 / 8000 is no whole number, so a pacer that rounds its period drifts. */
static uint64_t period_start(uint64_t period)
{
    return START + period * KPROF_PIT_HZ / 8000;
}

TEST(each_period_holds_one_instant_and_the_rate_never_drifts)
{
    struct kprof_pacer pacer;

    kprof_pacer_start(&pacer, KPROF_PIT_HZ, 8000, START);
    for (uint64_t period = 0; period < 100000; period++) {
        assert_in_range(pacer.due, period_start(period), period_start(period + 1) - 1);
        assert_int_equal(kprof_pacer_advance(&pacer, pacer.due), 1);
    }
}

TEST(early_interrupt_changes_nothing)
{
    struct kprof_pacer pacer, before;

    kprof_pacer_start(&pacer, KPROF_PIT_HZ, 8000, START);
    before = pacer;
    assert_int_equal(kprof_pacer_advance(&pacer, pacer.due - 1), 0);
    assert_memory_equal(&pacer, &before, sizeof pacer);
}

TEST(late_interrupt_accounts_for_every_period_that_is_over)
{
    struct kprof_pacer pacer;
    uint64_t seed = 1, period = 0;

    kprof_pacer_start(&pacer, KPROF_PIT_HZ, 8000, START);
    for (int n = 0; n < 1000; n++) {
        uint32_t over = 1 + random_below(&seed, n % 2 ? 5 : 10000000);

        period += over;
        assert_int_equal(kprof_pacer_advance(&pacer, period_start(period) + 70), over);
        assert_in_range(pacer.due, period_start(period), period_start(period + 1) - 1);
    }
}

TEST(phases_are_uniform_and_independent_of_the_one_before)
{
    struct kprof_pacer pacer;
    unsigned pairs[8][8] = {0}, previous = 0;
    double chi_square = 0;

    kprof_pacer_start(&pacer, 800000000, 1000, 0);
    for (int n = 0; n < 64000; n++) {
        unsigned eighth = pacer.due % 800000 / 100000;

        pairs[previous][eighth]++;
        previous = eighth;
        kprof_pacer_advance(&pacer, pacer.due);
    }
    for (int n = 0; n < 64; n++) {
        int row = n / 8;
        double excess = pairs[row][n % 8] - 1000.0;

        chi_square += excess * excess / 1000;
    }
    /* The mean is 63 and the standard deviation about 12. */
    assert_true(chi_square < 120);
}

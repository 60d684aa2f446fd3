/* The table of bills, and the records of waiting threads. */
#include "race.h"

#define BILLS 5
#define KEYS 3

static struct kprof_measure bytes = KPROF_MEASURE("bytes", "bytes", "port", 0);
static uint64_t sums[KEYS], counts[KEYS];

static kprof_u64 no_time(void)
{
    return 0;
}

static void begin_bills(unsigned slots, const char *names)
{
    memset(sums, 0, sizeof sums);
    memset(counts, 0, sizeof counts);
    config.arena_bytes = KPROF_GCOV_SCRATCH_BYTES + 12288;
    config.stack_slots = 32;
    config.measure_slots = 2;
    config.bill_slots = config.wait_slots = slots;
    config.read_cycles = no_time;
    assert_ok(kprof_init(&config));
    assert_ok(kprof_measure_declare(&bytes));
    assert_ok(kprof_choose_measures(names));
    assert_ok(kprof_start(KPROF_MEASURES));
}

/* Amounts carry beyond 32 bits, and tell their key. */
static __attribute__((noinline)) void bill(unsigned key, unsigned step)
{
    uint64_t amount = 0x40000000u + 16 * step + key;

    ADD(&sums[key], amount);
    ADD(&counts[key], 1);
    HOOK(kprof_bill(&bytes, amount, key + 1));
}

static void bill_often(void)
{
    for (unsigned step = 0; step < BILLS; step++)
        bill(choose(KEYS), step);
}

static void strike_out_dump(void)
{
    EACH (sample, profile.samples) {
        assert_true(!sample->bills.max || sample->bills.max % 16 == sample->key - 1);
        ADD(&sums[sample->key - 1], 0 - sample->amount);
        ADD(&counts[sample->key - 1], 0 - sample->bills.count);
    }
}

static void take_often(void)
{
    for (unsigned round = 0; round < 2; round++) {
        take_back();
        strike_out_dump();
    }
}

static void check_all_are_there(void)
{
    take_often();
    for (unsigned key = 0; key < KEYS; key++)
        assert_int_equal(sums[key] | counts[key], 0);
}

RACE(dumps_that_reset_have_each_bill_once_under_its_own_key)
{
    begin_bills(32, "bytes");
    RUN_TOGETHER(take_often, bill_often, bill_often, bill_often);
    check_all_are_there();
}

RACE(a_full_table_keeps_the_totals_and_the_greatest)
{
    struct sample all = {0};
    uint64_t in_buckets = 0;

    begin_bills(2, "bytes");
    RUN_TOGETHER(bill_often, bill_often, bill_often);
    read_back();
    EACH (sample, profile.samples) {
        all.amount += sample->amount;
        add_bills(&all.bills, sample->bills);
    }
    EACH (bucket, profile.buckets)
        in_buckets += bucket->count;
    assert_int_equal(all.amount, sums[0] + sums[1] + sums[2]);
    assert_int_equal(all.bills.count, 3 * BILLS);
    assert_int_equal(in_buckets, 3 * BILLS);
    assert_int_equal(all.bills.max / 16, 0x4000000 + BILLS - 1);
}

static void reset_often(void)
{
    for (unsigned round = 0; round < 2; round++)
        PATIENTLY(kprof_reset());
}

RACE(a_bill_that_meets_a_reset_lands_on_no_other_key)
{
    maybe_quiesce();
    begin_bills(32, "bytes");
    RUN_TOGETHER(reset_often, bill_often, bill_often);
    read_back();
    strike_out_dump();
}

static void prepare_steps(void)
{
    begin_bills(32, "bytes");
}

static void bill_one(void)
{
    bill(0, 0);
}

static void bill_both(void)
{
    bill(0, 1);
    bill(1, 2);
}

TEST(an_nmi_may_bill_at_any_step_of_a_bill)
{
    interrupt_each_step(prepare_steps, bill_one, bill_both, check_all_are_there);
}

static void block_and_wake(void)
{
    for (unsigned round = 0; round < 3; round++) {
        HOOK(kprof_thread_block(this_thread + 1, this_thread + 1));
        HOOK(kprof_thread_wake(this_thread + 1));
    }
}

RACE(threads_that_share_few_records_are_billed_or_counted_as_lost)
{
    uint64_t by_thread[4] = {0};

    begin_bills(2, "offcpu");
    RUN_TOGETHER(block_and_wake, block_and_wake, block_and_wake);
    read_back();
    EACH (sample, profile.samples)
        by_thread[sample->key] += sample->bills.count;
    assert_int_equal(by_thread[0] + by_thread[1] + by_thread[2] + by_thread[3] +
                         counted(KPROF_WAITS_DROPPED),
                     9);
    assert_true(by_thread[1] <= 3 && by_thread[2] <= 3 && by_thread[3] <= 3);
}

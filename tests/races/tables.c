/* Samples, coarse bins and arcs, with dumps and resets while they fill. */
#include "race.h"

#define KEYS 6
#define HOOKS 12
#define RECORDERS 3

/* Each PC has its own step, so that ticks which land on another key show. */
static const unsigned primes[KEYS] = {10007, 10009, 10037, 10039, 10061, 10067};
static unsigned recorded[KEYS];

static uintfptr_t pc(unsigned key)
{
    return TEXT + 0x1000 + key * 0x2000;
}

static unsigned key_of(uint64_t address)
{
    unsigned key = (unsigned)((address - pc(0)) / 0x2000);

    assert_true(key < KEYS && address == pc(key));
    return key;
}

/* Pairs of arcs share a site, so that they contend for half-claimed slots. */
static uintfptr_t site(unsigned key)
{
    return TEXT + 8 + key / 2;
}

static unsigned cpu_of_thread(void)
{
    return this_thread % config.cpus;
}

static void begin_tables(unsigned slots)
{
    memset(recorded, 0, sizeof recorded);
    config.sample_slots = config.arc_slots = slots;
    config.cpus = 1 + choose(2);
    config.current_cpu = cpu_of_thread;
    begin(BOTH);
}

static void record(void)
{
    for (unsigned n = 0; n < HOOKS; n++) {
        unsigned key = choose(KEYS);

        ADD(&recorded[key], 1);
        HOOK(profclock((int)primes[key], 0, pc(key)), call(site(key), pc(key)));
    }
}

RACE(threads_that_claim_the_same_keys_lose_no_count)
{
    unsigned distinct = 0;

    begin_tables(8);
    RUN_TOGETHER(record, record, record);
    read_back();
    for (unsigned key = 0; key < KEYS; key++) {
        assert_int_equal(ticks_at(pc(key)), recorded[key] * primes[key]);
        assert_int_equal(calls_at(site(key), pc(key)), recorded[key]);
        distinct += recorded[key] != 0;
    }
    assert_int_equal(status_now().arc_slots_used, distinct);
}

RACE(what_finds_no_slot_is_in_a_coarse_bin_or_counted_as_dropped)
{
    uint64_t halves[2] = {0};

    begin_tables(4);
    RUN_TOGETHER(record, record, record);
    read_back();
    EACH (sample, profile.samples)
        halves[sample->address >= TEXT + TEXT_BYTES / 2] += sample->amount;
    for (unsigned key = 0; key < KEYS; key++)
        halves[pc(key) >= TEXT + TEXT_BYTES / 2] -= (uint64_t)recorded[key] * primes[key];
    assert_int_equal(halves[0] | halves[1], 0);
    assert_int_equal(all_calls() + counted(KPROF_CALLS_DROPPED), RECORDERS * HOOKS);
}

static void assert_counts_are_their_keys(void)
{
    EACH (sample, profile.samples)
        if (!sample->coarse_bytes)
            assert_int_equal(sample->amount % primes[key_of(sample->address)], 0);
    EACH (arc, profile.arcs)
        assert_int_equal(arc->site + 1, site(key_of(arc->callee + 1)));
}

static void dump_often(void)
{
    for (unsigned n = 0; n < 3; n++) {
        uint64_t least = hooks_ended(), calls = status_now().calls;

        read_back();
        assert_in_range(calls, least, all_calls());
        assert_in_range(all_calls(), least, hooks_begun());
        assert_in_range(exact_ticks(), least * primes[0], (uint64_t)hooks_begun() * primes[5]);
        assert_counts_are_their_keys();
    }
}

RACE(a_dump_gives_counts_between_their_values_before_and_after)
{
    begin_tables(8);
    RUN_TOGETHER(dump_often, record, record, record);
}

static uint64_t ticks_taken, calls_taken;

static void take_often(void)
{
    for (unsigned n = 0; n < 2; n++) {
        take_back();
        assert_counts_are_their_keys();
        ticks_taken += all_ticks();
        calls_taken += all_calls() + counted(KPROF_CALLS_DROPPED);
    }
}

RACE(dumps_that_reset_have_each_count_once)
{
    ticks_taken = calls_taken = 0;
    begin_tables(4);
    RUN_TOGETHER(take_often, record, record, record);
    take_often();
    for (unsigned key = 0; key < KEYS; key++)
        ticks_taken -= (uint64_t)recorded[key] * primes[key];
    assert_int_equal(ticks_taken, 0);
    assert_int_equal(calls_taken, RECORDERS * HOOKS);
}

static void reset_often(void)
{
    for (unsigned n = 0; n < 3; n++) {
        uint64_t before = hooks_ended(), in_doubt, least;

        assert_ok(choose(2) ? kprof_stop() : 0);
        assert_ok(kprof_reset());
        assert_ok(kprof_start(BOTH));
        in_doubt = hooks_begun();
        give_way();
        least = hooks_ended();
        read_back();
        assert_in_range(all_calls() + counted(KPROF_CALLS_DROPPED),
                        least > in_doubt ? least - in_doubt : 0, hooks_begun() - before);
        assert_counts_are_their_keys();
    }
}

RACE(a_reset_moves_no_count_to_another_key)
{
    maybe_quiesce();
    begin_tables(4); /* fewer than the keys, so that a freed slot soon has another owner */
    RUN_TOGETHER(reset_often, record, record, record);
}

static void freeze(void)
{
    kprof_freeze();
}

static void reset(void)
{
    assert_ok(kprof_reset());
}

RACE(a_reset_does_not_undo_a_freeze)
{
    begin_tables(4);
    RUN_TOGETHER(reset, freeze);
    record();
    read_back();
    assert_int_equal(all_ticks() + all_calls(), 0);
}

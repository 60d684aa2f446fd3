/* Host threads stand in for CPUs. Only the main thread asserts, as cmocka requires. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "fixture.h"

#define THREADS 4
#define KEYS 16
/* Large, so that 32-bit counts carry often, and prime, so that a torn count is no multiple. */
#define STEP 1000003u

static pthread_t threads[THREADS];
static atomic_bool finish;
static atomic_uint_fast64_t begun, ended, in_flight;

static uintfptr_t pc(unsigned key)
{
    return TEXT + 0x1000 + 16 * key;
}

/* Pairs of arcs share a site, so that they contend for half-claimed slots. */
static uintfptr_t site(unsigned key)
{
    return TEXT + 8 + key / 2;
}

static void record_round(void)
{
    for (unsigned key = 0; key < KEYS; key++) {
        profclock(STEP, 0, pc(key));
        call(site(key), pc(key));
    }
}

static void start_threads(void *(*work)(void *))
{
    finish = false;
    begun = ended = in_flight = 0;
    for (uintptr_t n = 0; n < THREADS; n++)
        assert_ok(pthread_create(&threads[n], NULL, work, (void *)n));
}

static void join_threads(void)
{
    finish = true;
    for (int n = 0; n < THREADS; n++)
        assert_ok(pthread_join(threads[n], NULL));
}

static void *record_20000_rounds(void *unused)
{
    for (begun++; begun < THREADS;)
        sched_yield();
    for (int n = 0; n < 20000; n++)
        record_round();
    return unused;
}

TEST(threads_on_the_same_keys_lose_no_count)
{
    config.sample_slots = config.arc_slots = KEYS;
    begin(BOTH);
    start_threads(record_20000_rounds);
    join_threads();
    read_back();
    for (unsigned key = 0; key < KEYS; key++) {
        assert_int_equal(ticks_at(pc(key)), THREADS * 20000ull * STEP);
        assert_int_equal(calls_at(site(key), pc(key)), THREADS * 20000);
    }
}

/* Gives way often: on few cores the main thread would otherwise hardly run. */
static void pause_sometimes(uint64_t round)
{
    if (round % 16 == 0)
        sched_yield();
}

static void *record_until_told(void *unused)
{
    while (!finish) {
        begun++;
        record_round();
        pause_sometimes(++ended);
    }
    return unused;
}

static void await_progress(void)
{
    for (uint64_t seen = ended; ended == seen;)
        sched_yield();
}

TEST(racing_dump_gives_counts_between_their_values_before_and_after)
{
    begin(BOTH);
    start_threads(record_until_told);
    for (int n = 0; n < 200; n++) {
        uint64_t least, most;

        await_progress();
        least = ended;
        read_back();
        most = begun;
        for (unsigned key = 0; key < KEYS; key++) {
            assert_int_equal(ticks_at(pc(key)) % STEP, 0);
            assert_in_range(ticks_at(pc(key)) / STEP, least, most);
            assert_in_range(calls_at(site(key), pc(key)), least, most);
        }
    }
    join_threads();
}

/* Each PC has its own prime step, so that ticks which land on another key show. */
static const unsigned primes[] = {1000003, 1000033, 1000037, 1000039,
                                  1000081, 1000099, 1000117, 1000121};

static void *record_primes(void *thread)
{
    for (uint64_t seed = (uintptr_t)thread; !finish; pause_sometimes(++ended)) {
        unsigned key = random_below(&seed, 8);

        in_flight++;
        profclock((int)(primes[key]), 0, pc(key));
        call(site(key), pc(key));
        in_flight--;
    }
    return NULL;
}

static int wait_for_recorders(void)
{
    while (in_flight)
        sched_yield();
    return 1;
}

static void race_resets(void)
{
    /* Fewer slots than keys, so that a freed slot soon has another owner. */
    config.sample_slots = config.arc_slots = 4;
    begin(BOTH);
    start_threads(record_primes);
    for (int n = 0; n < 200; n++) {
        uint64_t before = ended;

        assert_ok(n % 2 ? kprof_stop() : 0);
        assert_ok(kprof_reset());
        assert_ok(kprof_start(BOTH));
        await_progress();
        read_back();
        assert_true(all_calls() <= ended - before + THREADS);
        EACH (sample, profile.samples)
            if (!sample->coarse_bytes)
                assert_int_equal(sample->amount % primes[(sample->address - pc(0)) / 16], 0);
        EACH (arc, profile.arcs)
            assert_int_equal(arc->site + 1, site((arc->callee + 1 - pc(0)) / 16));
    }
    join_threads();
}

TEST(racing_reset_moves_no_count_to_another_key)
{
    race_resets();
}

TEST(racing_reset_that_frees_slots_moves_no_count_to_another_key)
{
    config.quiesce = wait_for_recorders;
    race_resets();
}

/* The real assembly hooks, with signals standing in for interrupts. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>

#include "../fixture.h"
#include "traced.h"

#define THREADS 4
#define BATCH 100000

extern char __executable_start[], etext[];
static atomic_uint_fast64_t signals, batches;

static void begin_on_own_text(void)
{
    config.text_start = (uintfptr_t)__executable_start;
    config.text_end = (uintfptr_t)etext;
    begin(BOTH);
}

static unsigned arcs_with(uint64_t calls)
{
    unsigned count = 0;

    EACH (arc, profile.arcs)
        count += arc->calls == calls && arc->origin == KPROF_FROM_SITE;
    return count;
}

TEST(hooks_count_only_between_start_and_stop)
{
    traced_loop(5);
    begin_on_own_text();
    traced_loop(1000);
    assert_ok(kprof_stop());
    traced_loop(5);
    read_back();
    assert_int_equal(all_calls(), 1001);
    assert_int_equal(arcs_with(1000), 1);
    /* The loop is a few dozen bytes long, and holds both its hook and the call to the leaf. */
    EACH (arc, profile.arcs)
        assert_in_range((arc->calls == 1 ? arc->callee : arc->site) - (uintptr_t)traced_loop, 0,
                        63);
}

/* Six arcs in four slots take every path: a miss, a hit at home or nearby, and a full table. */
TEST(arguments_survive_hits_misses_and_a_full_table)
{
    config.arc_slots = 4;
    begin_on_own_text();
    for (volatile int round = 0; round < 3; round++) {
        assert_int_equal(traced_integers(1, 2, 3, 4, 5, 6, 7), 7654321);
        assert_true(traced_doubles(8, 1., 2., 3., 4., 5., 6., 7., 8.) == 12345678);
        assert_int_equal(traced_integers(7, 6, 5, 4, 3, 2, 1), 1234567);
        assert_true(traced_doubles(2, 4., 2.) == 42);
        assert_int_equal(traced_integers(2, 3, 4, 5, 6, 7, 8), 8765432);
        assert_true(traced_doubles(1, 9.) == 9);
    }
    read_back();
    assert_int_equal(arcs_with(3), 4);
    assert_int_equal(counted(KPROF_CALLS_DROPPED), 6);
}

static void on_timer(int signal)
{
    (void)signal;
    traced_loop(1);
    traced_handler();
    profclock(1, 0, (uintfptr_t)traced_loop);
    signals++;
}

static void *work(void *alarm)
{
    pthread_sigmask(SIG_UNBLOCK, alarm, NULL);
    for (; signals < 1000 || batches < 40; batches++)
        traced_loop(BATCH);
    return NULL;
}

TEST(counts_are_exact_under_threads_and_signals)
{
    pthread_t threads[THREADS];
    sigset_t alarm;

    begin_on_own_text();
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    assert_ok(pthread_sigmask(SIG_BLOCK, &alarm, NULL));
    assert_ok(sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_timer}, NULL));
    assert_ok(setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL));
    for (int n = 0; n < THREADS; n++)
        assert_ok(pthread_create(&threads[n], NULL, work, &alarm));
    for (int n = 0; n < THREADS; n++)
        assert_ok(pthread_join(threads[n], NULL));
    assert_ok(setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL));
    read_back();
    assert_int_equal(arcs_with(batches * BATCH + signals), 1);
    assert_int_equal(all_calls(), batches * (BATCH + 1) + 4 * signals);
    assert_int_equal(ticks_at((uintptr_t)traced_loop), signals);
}

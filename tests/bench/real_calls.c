/*
 * Prints the nanoseconds that a call takes on this machine's CPU:  real_calls THREADS [MODE]
 *
 * The threads make each round of calls together, and the quickest round counts. With WITH_KPROF,
 * each stands for a CPU, and MODE goes to kprof_start.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <kprof/kprof.h>

#include "call_loops.h"

#define THREADS_MAX 2
#define ROUNDS 160
#define CALLS 5000

static unsigned threads, mode;
static double spent[THREADS_MAX][ROUNDS];

static KPROF_UNTRACED void meet(void)
{
    static atomic_uint arrivals;
    unsigned meeting = atomic_fetch_add(&arrivals, 1) / threads;

    while (atomic_load(&arrivals) / threads == meeting)
        continue;
}

#ifdef WITH_KPROF
extern char __executable_start[], etext[];
__thread uintfptr_t own_slot;
static uintfptr_t *slots[THREADS_MAX];

static KPROF_UNTRACED uintfptr_t *slot_of(unsigned cpu)
{
    return slots[cpu];
}

static KPROF_UNTRACED void join_in(unsigned thread)
{
    static kprof_u64 arena[1 << 17];
    const struct kprof_config config = {.arena = arena,
                                        .arena_bytes = sizeof arena,
                                        .text_start = (uintfptr_t)__executable_start,
                                        .text_end = (uintfptr_t)etext,
                                        .cpus = threads,
                                        .cpu_slot = slot_of,
                                        .empty_function = kprof_empty_function};

    slots[thread] = &own_slot;
    meet();
    if (thread == 0 && (kprof_init(&config) != 0 || kprof_start(mode) != 0))
        abort();
}

/* A hook that records nothing would be quick. */
static KPROF_UNTRACED int has_recorded_all(void)
{
    kprof_u64 calls = (kprof_u64)threads * ROUNDS * CALLS;
    struct kprof_status status;

    return kprof_stop() == 0 && kprof_get_status(&status) == 0 &&
           (mode & KPROF_TRACE
                ? status.events + status.counters[KPROF_EVENTS_OVERWRITTEN] >= 2 * calls
                : status.calls == calls);
}
#else
#define join_in(thread) ((void)0)
#define has_recorded_all() 1
#endif

static KPROF_UNTRACED double nanoseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static KPROF_UNTRACED void *run_rounds(void *number)
{
    unsigned thread = (unsigned)(uintfptr_t)number;

    join_in(thread);
    for (unsigned round = 0; round < ROUNDS; round++) {
        double start;

        meet();
        start = nanoseconds();
        call_loops[round % CALL_SITES](ONE_CALLEE, CALLS);
        spent[thread][round] = nanoseconds() - start;
    }
    meet();
    return NULL;
}

KPROF_UNTRACED int main(int count, char **arguments)
{
    double least = 1e9;
    pthread_t second = pthread_self();

    threads = (unsigned)atoi(arguments[1]);
    mode = count > 2 ? (unsigned)atoi(arguments[2]) : 0;
    if (threads > 1 && pthread_create(&second, NULL, run_rounds, (void *)1) != 0)
        return 1;
    run_rounds(NULL);
    if (!has_recorded_all() || (threads > 1 && pthread_join(second, NULL) != 0))
        return 1;
    for (unsigned round = 0; round < ROUNDS; round++) {
        double mean = (spent[0][round] + spent[1][round]) / threads / CALLS;

        least = mean < least ? mean : least;
    }
    printf("%f\n", least);
    return 0;
}

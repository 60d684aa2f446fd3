/* Known calls that go on until they are told to stop, however slowly the other CPUs run. */
#include "calls.h"
#include "kernel.h"

#define BATCH 100
#define JOBS 3
#define AWAITED 1000

enum request {
    WORK = 0,
    AWAIT = -1, /* until AWAITED whole rounds have run */
    STOP = -2
};

static long rounds;
static bool is_stopped;

static long rounds_so_far(void)
{
    return __atomic_load_n(&rounds, __ATOMIC_SEQ_CST);
}

/* A positive n just runs that many rounds. */
long kbench_extra(long n)
{
    long goal = rounds_so_far() + JOBS * BATCH + AWAITED;

    if (n > 0)
        return run_calls(n);
    while (n == WORK && !__atomic_load_n(&is_stopped, __ATOMIC_SEQ_CST)) {
        run_calls(BATCH);
        __atomic_fetch_add(&rounds, BATCH, __ATOMIC_SEQ_CST);
    }
    while (n == AWAIT && rounds_so_far() < goal)
        sleep_ms(1);
    if (n == STOP)
        __atomic_store_n(&is_stopped, true, __ATOMIC_SEQ_CST);
    return rounds_so_far();
}

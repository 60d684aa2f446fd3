/*
 * Runs the profiling clock exactly while someone needs it. One thread at a time is the driver,
 * which calls set_clock. A thread that finds another one driving leaves its request to that one,
 * and learns the outcome from `clock_state`.
 */
#include "clock.h"

#if KPROF_WITH_CLOCK

/* Outlasts a set_clock on another CPU. There must be a limit: we may have preempted the driver. */
#define CLOCK_POLLS 100000

enum clock_state {
    CLOCK_STOPPED,
    CLOCK_CHANGING,
    CLOCK_RUNNING,
    CLOCK_FAILED
};

static kprof_u32 needed_hz(void)
{
    return __atomic_load_n(&kprof_core.clock_users, __ATOMIC_SEQ_CST) ? kprof_core.wanted_hz : 0;
}

/*
 * Marks the clock as changing, and returns its old state. A thread that adds a user meanwhile
 * either sees the mark, or is counted by the driver's next needed_hz.
 */
static kprof_u32 begin_clock_change(void)
{
    return __atomic_exchange_n(&kprof_core.clock_state, CLOCK_CHANGING, __ATOMIC_SEQ_CST);
}

/* Takes the clock's state before the change, and returns that after it. */
static kprof_u32 change_clock(kprof_u32 state)
{
    kprof_u32 hz = needed_hz(), true_hz;

    if (hz == kprof_core.asked_hz)
        return state;
    kprof_core.asked_hz = hz;
    true_hz = kprof_core.set_clock(hz);
    if (!hz)
        return CLOCK_STOPPED;
    if (!true_hz)
        return CLOCK_FAILED;
    KPROF_POKE(&kprof_core.arena->rate_hz, true_hz);
    return CLOCK_RUNNING;
}

/*
 * Only the driver calls this. It serves requests until none is left, which ends its turn as driver.
 */
static void serve_clock_requests(void)
{
    kprof_u32 served;

    do {
        served = KPROF_ACQUIRE(&kprof_core.clock_requests);
        if (needed_hz() != kprof_core.asked_hz)
            KPROF_PUBLISH(&kprof_core.clock_state, change_clock(begin_clock_change()));
    } while (__atomic_sub_fetch(&kprof_core.clock_requests, served, __ATOMIC_ACQ_REL) != 0);
}

static int clock_outcome(void)
{
    kprof_u32 state = __atomic_load_n(&kprof_core.clock_state, __ATOMIC_SEQ_CST);

    return state == CLOCK_RUNNING ? 0 : state == CLOCK_FAILED ? KPROF_ECLOCK : KPROF_EBUSY;
}

int kprof_clock_request(int users)
{
    __atomic_fetch_add(&kprof_core.clock_users, (kprof_u32)users, __ATOMIC_SEQ_CST);
    if (!kprof_core.set_clock)
        return 0;
    if (__atomic_fetch_add(&kprof_core.clock_requests, 1, __ATOMIC_ACQ_REL) == 0)
        serve_clock_requests();
    return users > 0 ? clock_outcome() : 0;
}

int kprof_clock_adjust(int users)
{
    int error = kprof_clock_request(users);

    for (unsigned polls = 0; error == KPROF_EBUSY && polls < CLOCK_POLLS; polls++)
        error = clock_outcome();
    return error;
}

static int become_clock_driver(void)
{
    for (unsigned polls = 0; polls < CLOCK_POLLS; polls++) {
        kprof_u32 requests = KPROF_PEEK(&kprof_core.clock_requests);

        if (requests == 0 && KPROF_SWAP_IF(&kprof_core.clock_requests, &requests, 1))
            return 1;
    }
    return 0;
}

/* It drives the clock itself, so that no user sees a rate that is tried and then given up. */
int kprof_clock_set_rate(unsigned hz)
{
    kprof_u32 *rate_hz = &kprof_core.arena->rate_hz;
    kprof_u32 old_hz = kprof_core.wanted_hz, state;
    int error = 0;

    if (!become_clock_driver())
        return KPROF_EBUSY;
    /* Until the clock has changed, a process's ticks count for the shorter of the two periods. */
    if (hz > KPROF_PEEK(rate_hz))
        KPROF_POKE(rate_hz, hz);
    kprof_core.wanted_hz = hz;
    state = change_clock(begin_clock_change());
    if (state == CLOCK_FAILED) {
        error = KPROF_ECLOCK;
        kprof_core.wanted_hz = old_hz;
        state = change_clock(state);
    }
    if (state != CLOCK_RUNNING)
        KPROF_POKE(rate_hz, kprof_core.wanted_hz);
    KPROF_PUBLISH(&kprof_core.clock_state, state);
    serve_clock_requests();
    return error;
}

#endif

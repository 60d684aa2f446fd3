/* The queue of a process that calls profil, and the clock that its users share. */
#include "race.h"

#define BUFFER ((uintfptr_t)0x10000)
#define PC ((uintfptr_t)0x400000)
#define COUNTERS (KPROF_QUEUE_SLOTS + 4)
#define TICKS 20

static struct kprof_process processes[THREADS_MAX];
static struct {
    uint16_t buffers[2][COUNTERS];
    struct kprof_profil_status status;
} user;
static unsigned ticked[COUNTERS];

/* Plain, so that ThreadSanitizer reports calls of set_clock that overlap. */
static unsigned clock_calls;
static unsigned clock_hz, fastest_hz;

static int copy_in(void *to, uintfptr_t from, kprof_size bytes)
{
    return !memcpy(to, (char *)&user + (from - BUFFER), bytes);
}

static int copy_out(uintfptr_t to, const void *from, kprof_size bytes)
{
    maybe_switch();
    return !memcpy((char *)&user + (to - BUFFER), from, bytes);
}

static unsigned set_clock(unsigned hz)
{
    clock_calls++;
    maybe_switch();
    STORE(&clock_hz, hz <= fastest_hz ? hz : 0);
    maybe_switch();
    return LOAD(&clock_hz);
}

static void init_port(unsigned limit_hz)
{
    memset(processes, 0, sizeof processes);
    memset(&user, 0, sizeof user);
    memset(ticked, 0, sizeof ticked);
    clock_hz = 0;
    fastest_hz = limit_hz;
    config.copy_in = copy_in;
    config.copy_out = copy_out;
    config.user_start = BUFFER;
    config.user_end = BUFFER + sizeof user;
    config.set_clock = set_clock;
    assert_ok(kprof_init(&config));
}

static int use_buffer(unsigned which)
{
    return kprof_profil(processes, BUFFER + which * sizeof *user.buffers, sizeof *user.buffers, PC,
                        KPROF_SCALE_MAX);
}

static void tick_and_return(void)
{
    unsigned pcs = choose(2) ? 2 : COUNTERS, returns_every = choose(2) ? 3 : 100;

    for (unsigned n = 0; n < TICKS; n++) {
        unsigned counter = choose(pcs);

        ADD(&ticked[counter], 1);
        if (choose(returns_every))
            addupc_intr(processes, PC + 2 * counter, 1);
        else
            addupc_task(processes, PC + 2 * counter, 1);
    }
}

static void change_buffer_and_query(void)
{
    PATIENTLY(use_buffer(1));
    assert_ok(kprof_profil_query(processes, BUFFER + sizeof user.buffers));
    assert_true(user.status.active && user.status.rate_hz == 1000);
}

RACE(every_tick_reaches_its_own_counter_or_is_counted_as_overflow)
{
    unsigned missing = 0;

    init_port(1000);
    assert_ok(use_buffer(0));
    RUN_TOGETHER(tick_and_return, tick_and_return, tick_and_return, change_buffer_and_query);
    addupc_task(processes, 0, 0);
    for (unsigned counter = 0; counter < COUNTERS; counter++) {
        unsigned found = user.buffers[0][counter] + user.buffers[1][counter];

        assert_true(found <= ticked[counter]);
        missing += ticked[counter] - found;
    }
    assert_int_equal(missing, processes->status.overflowed_ticks);
}

static void stop_and_reuse_buffer(void)
{
    PATIENTLY(kprof_profil(processes, 0, 0, 0, 0));
    memset(user.buffers, 0, sizeof user.buffers);
}

static void fork_and_exit(void)
{
    struct kprof_process *child = &processes[this_thread];

    kprof_process_fork(child, processes, 2);
    assert_true(!kprof_process_is_profiled(child) || child->bytes == sizeof *user.buffers);
    kprof_process_exit(child);
}

RACE(a_buffer_is_never_written_after_profil_has_stopped)
{
    init_port(1000);
    assert_ok(use_buffer(0));
    RUN_TOGETHER(stop_and_reuse_buffer, tick_and_return, tick_and_return, fork_and_exit);
    addupc_task(processes, PC, 1);
    assert_memory_equal(user.buffers[0], user.buffers[1], sizeof *user.buffers);
    assert_int_equal(clock_hz, 0);
}

static void assert_outcome(int error)
{
    if (error == 0)
        assert_int_not_equal(LOAD(&clock_hz), 0);
    else if (error != KPROF_EBUSY)
        assert_true(error == KPROF_ECLOCK && fastest_hz == 0);
}

static void use_clock(void)
{
    for (unsigned n = 0; n < 3; n++) {
        assert_outcome(startprofclock(&processes[this_thread]));
        stopprofclock(&processes[this_thread]);
    }
}

static void sample_awhile(void)
{
    for (unsigned n = 0; n < 3; n++) {
        assert_outcome(kprof_start(KPROF_SAMPLES));
        assert_ok(kprof_stop());
    }
}

RACE(a_start_succeeds_only_if_the_clock_runs_and_the_last_stop_ends_it)
{
    init_port(choose(2) * 1000);
    RUN_TOGETHER(use_clock, use_clock, sample_awhile);
    assert_int_equal(clock_hz, 0);
    assert_int_equal(kprof_start(KPROF_SAMPLES), fastest_hz ? 0 : KPROF_ECLOCK);
}

static unsigned accepted_hz;

static void change_rate(void)
{
    static const unsigned rates[] = {500, 5000, 2000, 9000};

    for (unsigned n = 0; n < 4; n++) {
        int error = kprof_set_rate(rates[n]);

        if (error == 0)
            accepted_hz = rates[n];
        else if (error != KPROF_EBUSY)
            assert_true(error == KPROF_ECLOCK && rates[n] > fastest_hz);
    }
}

static void come_and_go(void)
{
    for (unsigned n = 0; n < 3; n++) {
        PATIENTLY(startprofclock(&processes[this_thread]));
        stopprofclock(&processes[this_thread]);
    }
}

RACE(a_rate_that_is_tried_and_refused_fails_no_other_user)
{
    init_port(2000);
    accepted_hz = 1000;
    assert_ok(startprofclock(processes));
    RUN_TOGETHER(change_rate, come_and_go, come_and_go);
    assert_in_range(accepted_hz, 500, 2000);
    assert_int_equal(clock_hz, accepted_hz);
    assert_int_equal(status_now().rate_hz, accepted_hz);
    stopprofclock(processes);
    assert_int_equal(clock_hz, 0);
}

/* profil, addupc_intr and addupc_task, against a process that is one array. */
#include <pthread.h>

#include "fixture.h"

#define BUFFER ((uintfptr_t)0x10000)
#define PC ((uintfptr_t)0x400000)
#define COUNTERS 64

static uint16_t counters[COUNTERS];
static struct kprof_process process;
static unsigned clock_hz, clock_changes, copies;
static bool buffer_is_gone;
static void (*during_copy)(void);

static void *resolve(uintfptr_t address, kprof_size bytes)
{
    copies++;
    if (during_copy)
        during_copy();
    if (buffer_is_gone || address < BUFFER || address - BUFFER + bytes > sizeof counters)
        return NULL;
    return (char *)counters + (address - BUFFER);
}

static int copy_in(void *to, uintfptr_t from, kprof_size bytes)
{
    void *source = resolve(from, bytes);

    return !source || !memcpy(to, source, bytes);
}

static int copy_out(uintfptr_t to, const void *from, kprof_size bytes)
{
    void *target = resolve(to, bytes);

    return !target || !memcpy(target, from, bytes);
}

static unsigned set_clock(unsigned hz)
{
    clock_changes++;
    return clock_hz = hz;
}

static void begin_profil(kprof_size bytes, uintfptr_t offset, unsigned scale)
{
    memset(counters, 0, sizeof counters);
    memset(&process, 0, sizeof process);
    clock_hz = clock_changes = 0;
    buffer_is_gone = false;
    during_copy = NULL;
    config.copy_in = copy_in;
    config.copy_out = copy_out;
    config.set_clock = set_clock;
    config.rate_hz = 0;
    assert_ok(kprof_init(&config));
    assert_ok(kprof_profil(&process, BUFFER, bytes, offset, scale));
    copies = 0;
}

static uint64_t total(void)
{
    uint64_t sum = 0;

    for (int index = 0; index < COUNTERS; index++)
        sum += counters[index];
    return sum;
}

TEST(index_is_the_bsd_kernels_not_its_manuals)
{
    begin_profil(sizeof counters, PC, 0xc000);
    addupc_task(&process, PC + 3, 1);
    assert_int_equal(counters[1], 1);
}

TEST(random_scales_distances_and_odd_sizes_follow_the_formula)
{
    uint64_t seed = 4;

    begin_profil(sizeof counters, PC, 1);
    for (int round = 0; round < 20000; round++) {
        unsigned scale = 1 + random_below(&seed, 0x10000 >> random_below(&seed, 16));
        uint32_t bytes = random_below(&seed, sizeof counters + 1);
        uint64_t distance = random_below(&seed, 160 * 65536 / scale);
        uint64_t index = distance * scale / 65536 / 2;
        bool inside = 2 * index + 2 <= bytes;

        assert_ok(kprof_profil(&process, BUFFER, bytes, PC, scale));
        memset(counters, 0, sizeof counters);
        addupc_task(&process, PC + distance, 3);
        assert_int_equal(total(), inside ? 3 : 0);
        assert_true(!inside || counters[index] == 3);
    }
}

TEST(distant_pcs_do_not_alias)
{
    begin_profil(sizeof counters, PC, 0x10000);
    addupc_task(&process, PC + ((uintfptr_t)1 << 32), 1);
    addupc_task(&process, PC + ((uintfptr_t)1 << 48), 1);
    addupc_task(&process, PC - 2, 1);
    assert_int_equal(total(), 0);
    assert_int_equal(process.status.outside_ticks, 3);
}

TEST(without_a_user_range_copy_in_judges_the_buffer)
{
    begin_profil(sizeof counters, PC, 2);
    assert_int_equal(kprof_profil(&process, BUFFER, sizeof counters + 1, PC, 2), KPROF_EFAULT);
    assert_int_equal(kprof_profil(&process, BUFFER - 1, 2, PC, 2), KPROF_EFAULT);
    assert_int_equal(kprof_profil(&process, BUFFER, 2, PC, 0x10001), KPROF_EINVAL);
    assert_true(kprof_process_is_profiled(&process));
}

TEST(interrupts_queue_without_touching_user_memory_and_count_overflow)
{
    begin_profil(sizeof counters, PC, 0x10000);
    for (unsigned round = 0; round < 3; round++)
        for (unsigned index = 0; index < KPROF_QUEUE_SLOTS + 4; index++)
            addupc_intr(&process, PC + 2 * index, 5);
    assert_int_equal(copies, 0);
    assert_int_equal(process.status.overflowed_ticks, 3 * 4 * 5);
    addupc_task(&process, 0, 0);
    for (unsigned index = 0; index < KPROF_QUEUE_SLOTS + 4; index++)
        assert_int_equal(counters[index], index < KPROF_QUEUE_SLOTS ? 15 : 0);
}

TEST(counters_saturate)
{
    begin_profil(sizeof counters, PC, 0x10000);
    addupc_task(&process, PC, 65534);
    addupc_task(&process, PC, 2);
    addupc_task(&process, PC + 2, UINT32_MAX);
    assert_int_equal(counters[0], 65535);
    assert_int_equal(counters[1], 65535);
}

TEST(a_stop_applies_what_is_queued_and_then_writes_no_more)
{
    begin_profil(sizeof counters, PC, 0x10000);
    addupc_intr(&process, PC, 2);
    assert_ok(kprof_profil(&process, 0, 0, 0, 0));
    copies = 0;
    addupc_intr(&process, PC, 1);
    addupc_task(&process, PC, 1);
    assert_int_equal(copies, 0);
    assert_int_equal(counters[0], 2);
}

static void act_as_second_thread(void)
{
    during_copy = NULL;
    assert_int_equal(kprof_profil(&process, 0, 0, 0, 0), KPROF_EBUSY);
    addupc_task(&process, PC, 10);
}

TEST(a_stop_cannot_succeed_while_another_thread_writes_the_buffer)
{
    begin_profil(sizeof counters, PC, 0x10000);
    during_copy = act_as_second_thread;
    addupc_task(&process, PC, 1);
    addupc_task(&process, 0, 0);
    assert_int_equal(counters[0], 11);
}

TEST(a_bad_buffer_stops_the_process_and_frees_the_clock)
{
    begin_profil(sizeof counters, PC, 0x10000);
    addupc_intr(&process, PC, 1);
    addupc_intr(&process, PC + 2, 1);
    buffer_is_gone = true;
    addupc_task(&process, 0, 0);
    assert_int_equal(process.status.faults, 1);
    assert_false(kprof_process_is_profiled(&process));
    assert_int_equal(clock_hz, 0);
}

TEST(a_child_starts_with_an_empty_queue_and_holds_the_clock)
{
    struct kprof_process child;

    begin_profil(sizeof counters, PC, 0x10000);
    addupc_intr(&process, PC, 7);
    kprof_process_fork(&child, &process, 2);
    addupc_task(&child, PC + 2, 1);
    assert_int_equal(total(), 1);
    assert_ok(startprofclock(&child));
    kprof_process_exit(&process);
    assert_int_equal(clock_hz, KPROF_DEFAULT_RATE_HZ);
    kprof_process_exit(&child);
    stopprofclock(&child);
    assert_int_equal(clock_hz, 0);
    assert_int_equal(clock_changes, 2);
}

TEST(a_second_at_any_clock_rate_is_a_second_at_the_processes_own)
{
    static const unsigned rates[] = {1, 7, 700, 8001, 30000, 100000};

    begin_profil(sizeof counters, PC, 0x10000);
    for (unsigned index = 0; index < sizeof rates / sizeof *rates; index++) {
        assert_ok(kprof_set_rate(rates[index]));
        assert_int_equal(clock_hz, rates[index]);
        for (unsigned tick = 0; tick < rates[index]; tick++)
            addupc_intr(&process, PC + 2 * index, 1);
        addupc_task(&process, 0, 0);
        assert_in_range(counters[index], 7999, 8001);
    }
    assert_int_equal(process.status.rate_hz, 8000);
}

static void *tick_and_return(void *first_pc)
{
    for (unsigned round = 0; round < 40000; round++) {
        addupc_intr(&process, (uintfptr_t)first_pc + 2 * (round % 2), 1);
        if (round % 7 == 0)
            addupc_task(&process, 0, 0);
    }
    return NULL;
}

static void *start_and_stop_clock(void *own)
{
    for (unsigned round = 0; round < 20000; round++) {
        startprofclock(own);
        stopprofclock(own);
    }
    return NULL;
}

TEST(threads_of_one_process_neither_lose_nor_misplace_ticks)
{
    pthread_t threads[4];

    begin_profil(sizeof counters, PC, 0x10000);
    for (uintfptr_t index = 0; index < 4; index++)
        assert_ok(pthread_create(&threads[index], NULL, tick_and_return, (void *)(PC + 4 * index)));
    for (int index = 0; index < 4; index++)
        assert_ok(pthread_join(threads[index], NULL));
    addupc_task(&process, 0, 0);
    assert_int_equal(total() + process.status.overflowed_ticks, 4 * 40000);
    for (int index = 0; index < 8; index++)
        assert_true(counters[index] <= 20000);
}

TEST(racing_users_leave_the_clock_off)
{
    struct kprof_process others[4] = {0};
    pthread_t threads[4];

    begin_profil(0, 0, 0);
    for (int index = 0; index < 4; index++)
        assert_ok(pthread_create(&threads[index], NULL, start_and_stop_clock, &others[index]));
    for (int index = 0; index < 4; index++)
        assert_ok(pthread_join(threads[index], NULL));
    assert_int_equal(clock_hz, 0);
    assert_true(clock_changes >= 2 && clock_changes % 2 == 0);
}

TEST(profil_needs_init_and_copy_callbacks)
{
    struct kprof_process fresh = {0};

    assert_int_equal(startprofclock(&fresh), KPROF_ENOINIT);
    assert_int_equal(kprof_profil(&fresh, BUFFER, 2, PC, 2), KPROF_ENOINIT);
    assert_ok(kprof_init(&config));
    assert_int_equal(kprof_profil(&fresh, BUFFER, 2, PC, 2), KPROF_ENOTSUP);
    assert_int_equal(kprof_profil_query(&fresh, BUFFER), KPROF_ENOTSUP);
    assert_false(kprof_process_is_profiled(&fresh));
}

TEST(a_user_range_judges_the_buffer_without_touching_it)
{
    config.user_start = BUFFER;
    config.user_end = BUFFER + 4096;
    begin_profil(4096, PC, 2);
    assert_int_equal(kprof_profil(&process, BUFFER, 4097, PC, 2), KPROF_EFAULT);
    assert_int_equal(kprof_profil(&process, BUFFER - 1, 2, PC, 2), KPROF_EFAULT);
    assert_int_equal(kprof_profil(&process, BUFFER + 2, SIZE_MAX, PC, 2), KPROF_EFAULT);
    assert_int_equal(copies, 0);
}

TEST(a_query_reports_the_rate_and_the_ticks_beyond_the_buffer)
{
    const struct kprof_profil_status expected = {
        .rate_hz = KPROF_DEFAULT_RATE_HZ, .active = 1, .outside_ticks = 5};

    begin_profil(2, PC, 0x10000);
    addupc_task(&process, PC + 2, 5);
    assert_int_equal(kprof_profil_query(&process, BUFFER - 1), KPROF_EFAULT);
    assert_int_equal(kprof_profil_query(&process, UINTPTR_MAX - 1), KPROF_EFAULT);
    assert_ok(kprof_profil_query(&process, BUFFER));
    assert_memory_equal(counters, &expected, sizeof expected);
}

TEST(a_sample_bills_its_ticks_and_missed_periods_to_the_user_pc)
{
    begin_profil(sizeof counters, PC, 0x10000);
    kprof_sample(&(struct kprof_tick){.pc = PC, .state = KPROF_IN_USER, .process = &process});
    kprof_sample(&(struct kprof_tick){
        .pc = TEXT, .user_pc = PC + 2, .ticks = 2, .missed = 3, .process = &process});
    addupc_task(&process, 0, 0);
    assert_int_equal(counters[0], 1);
    assert_int_equal(counters[1], 5);
}

static unsigned refuse_rate(unsigned hz)
{
    (void)hz;
    return 0;
}

TEST(a_child_whose_clock_fails_is_not_profiled)
{
    struct kprof_process parent, child;

    begin_profil(sizeof counters, PC, 0x10000);
    parent = process;
    stopprofclock(&process);
    kprof_core.set_clock = refuse_rate;
    kprof_process_fork(&child, &parent, 2);
    assert_false(kprof_process_is_profiled(&child));
    addupc_task(&child, PC, 1);
    assert_int_equal(total(), 0);
}

static struct kprof_process forked;

static unsigned fork_meanwhile(unsigned hz)
{
    process.status.active = 1;
    kprof_process_fork(&forked, &process, 2);
    process.status.active = 0;
    return hz;
}

TEST(a_child_forked_while_the_buffer_changes_is_not_profiled)
{
    begin_profil(sizeof counters, PC, 0x10000);
    stopprofclock(&process);
    kprof_core.set_clock = fork_meanwhile;
    assert_ok(kprof_profil(&process, BUFFER + 8, 8, PC, 0x10000));
    assert_false(kprof_process_is_profiled(&forked));
    assert_int_equal(forked.status.faults, 1);
    kprof_process_fork(&forked, &process, 3);
    assert_true(kprof_process_is_profiled(&forked));
}

/* A narrow counter, whose laps every reader helps to count. */
#include <kprof/clock.h>

#include "kern/clock/cycles.h"
#include "race.h"

#define READINGS 20

static uint64_t true_time, lap, counted_time;
static __thread uint64_t time_of_reading;

static kprof_u64 read_counter(void)
{
    uint64_t value;

    maybe_switch();
    time_of_reading = __atomic_load_n(&true_time, __ATOMIC_SEQ_CST);
    value = time_of_reading % lap;
    return config.cycles_count_down ? lap - 1 - value : value;
}

static void read_and_check(void)
{
    uint64_t time = kprof_read_cycles();

    assert_int_equal(time, counted_time + time_of_reading);
}

/* The others may be held up for many laps, since this reads at least once in each. */
static void pass_time(void)
{
    for (unsigned n = 0; n < READINGS; n++) {
        __atomic_fetch_add(&true_time, lap / 128 * (1 + choose(126)), __ATOMIC_SEQ_CST);
        read_and_check();
    }
}

static void read_often(void)
{
    for (unsigned n = 0; n < READINGS; n++)
        read_and_check();
}

RACE(every_reader_gets_the_whole_time_of_its_own_reading)
{
    static const uint64_t laps[] = {1 << 16, 100000, 1 << 24, 1ull << 32};
    const uint64_t laps_before = choose(2) ? (1u << 23) - 1 - choose(4) : 0;

    true_time = 0;
    lap = laps[choose(4)];
    config.read_cycles = read_counter;
    config.cycles_max = lap - 1;
    config.cycles_count_down = (int)choose(2);
    assert_ok(kprof_init(&config));
    /* So many that a 32-bit count of them is about to carry. */
    kprof_count_add_wide(&kprof_cycle_source.position, 256 * laps_before);
    counted_time = laps_before * lap;
    RUN_TOGETHER(pass_time, read_often, read_often);
}

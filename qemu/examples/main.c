/* From boot to a profile on the serial port, with no operating system. */
#include "example.h"
#include "kprof.h"

#ifndef ARENA_BYTES
#define ARENA_BYTES (1024 * 1024)
#endif

#if KPROF_WITH_TRACE
#define MODE KPROF_TRACE
#elif KPROF_WITH_TIMING
#define MODE (KPROF_TIMING | KPROF_ARCS)
#elif KPROF_WITH_ARCS || KPROF_WITH_STACKS
#define MODE (KPROF_SAMPLES | KPROF_WITH_ARCS * KPROF_ARCS | KPROF_WITH_STACKS * KPROF_STACKS)
#else
#define MODE KPROF_SAMPLES
#endif

extern char text_start[], text_end[]; /* from the linker script */
static kprof_u64 arena[ARENA_BYTES / 8];

/* Every stack lies in one RAM, below the main one's end. */
static KPROF_UNTRACED uintfptr_t end_of_stack(uintfptr_t sp)
{
    (void)sp;
    return (uintfptr_t)stack_end;
}

static struct kprof_config config = {
    .arena = arena,
    .arena_bytes = sizeof arena,
    .text_start = (uintfptr_t)text_start,
    .text_end = (uintfptr_t)text_end,
    .rate_hz = TIMER_HZ,
    .empty_function = kprof_empty_function,
    .stack_end = end_of_stack,
};

#if KPROF_WITH_PMU
#ifndef EVENT_PERIOD
#define EVENT_PERIOD 20000
#endif

static struct kprof_measure cycles = KPROF_MEASURE("cycles", "cycles", 0, KPROF_MEASURE_SAMPLED);
static struct kprof_measure instructions =
    KPROF_MEASURE("instructions", "instructions", 0, KPROF_MEASURE_SAMPLED);

static void run_with_counters(void)
{
    static struct kprof_pmu_event events[] = {{&cycles, 0, EVENT_PERIOD},
                                              {&instructions, 0, EVENT_PERIOD}};
    unsigned at_once = board_choose_events(&events[0], &events[1]);

    kprof_measure_declare(&cycles);
    kprof_measure_declare(&instructions);
    kprof_choose_measures("cycles,instructions");
    kprof_start(KPROF_MEASURES);
    for (unsigned first = 0; first < 2; first += at_once) {
        if (kprof_pmu_start(&events[first], at_once) != 0)
            for (const char *text = "This CPU has no such counter.\n"; *text; text++)
                board_put(*text);
        workload();
        kprof_pmu_stop();
    }
}
#endif

#if KPROF_WITH_STREAM
/* QEMU's serial ports are never full. A real driver would take only what its buffer can. */
static kprof_size send_to_console(const void *bytes, kprof_size length)
{
    for (kprof_size byte = 0; byte < length; byte++)
        board_put(((const char *)bytes)[byte]);
    return length;
}

void example_idle(void)
{
    while (kprof_stream_text(send_to_console) == KPROF_STREAM_MORE)
        continue;
}
#endif

void example_main(void)
{
    board_init(&config);
    kprof_init(&config);
#if KPROF_WITH_CHECK
    kprof_check(board_put);
#endif
#if KPROF_WITH_PMU
    run_with_counters();
#else
    kprof_start(MODE);
    workload();
#endif
    kprof_stop();
#if KPROF_WITH_STREAM
    while (kprof_stream_text(send_to_console) > 0)
        continue;
#else
    kprof_print(board_put);
#endif
    board_power_off();
}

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

static struct kprof_config config = {
    .arena = arena,
    .arena_bytes = sizeof arena,
    .text_start = (uintfptr_t)text_start,
    .text_end = (uintfptr_t)text_end,
    .rate_hz = TIMER_HZ,
    .empty_function = kprof_empty_function,
};

void example_main(void)
{
    board_init(&config);
    kprof_init(&config);
#if KPROF_WITH_CHECK
    kprof_check(board_put);
#endif
    kprof_start(MODE);
    workload();
    kprof_stop();
    kprof_print(board_put);
    board_power_off();
}

/* What each board gives the example. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include "kprof.h"

#ifndef TIMER_HZ
#define TIMER_HZ 10000
#endif

KPROF_BEGIN_DECLS

/* From the linker script. */
extern char stack_start[], stack_end[], entry_sites_start[], entry_sites_end[];

/* board.c. board_init starts the profiling timer, and fills in what it knows. */
void board_init(struct kprof_config *config);
void board_put(int character);
void board_power_off(void);

#if KPROF_WITH_PMU
/*
 * Fills in their selectors, and has their interrupt take the place of the timers. Returns how many
 * to count at once.
 */
unsigned board_choose_events(struct kprof_pmu_event *cycles, struct kprof_pmu_event *instructions);
#endif

/* On Cortex-M: the number of the task that runs, for a workload that has tasks. */
extern volatile unsigned running_task;

/* workload.c */
void workload(void);

#if KPROF_WITH_STREAM
/* main.c. What a kernel would do in its idle loop. */
void example_idle(void);
#else
#define example_idle() ((void)0)
#endif

/* main.c, called from boot.S */
void example_main(void);

KPROF_END_DECLS

#endif

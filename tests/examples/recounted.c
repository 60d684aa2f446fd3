/* Starts one counter in place of the example's two, without a stop in between. */
#include "../../qemu/examples/example.h"

static struct kprof_measure again = KPROF_MEASURE("again", "cycles", 0, KPROF_MEASURE_SAMPLED);

void workload(void)
{
    static struct kprof_pmu_event events[] = {{&again, 0, 20000}, {&again, 0, 20000}};

    board_choose_events(&events[0], &events[1]);
    kprof_measure_declare(&again);
    kprof_choose_measures("again");
    kprof_pmu_start(events, 1);
    for (int left = 1000000; left > 0; left--)
        __asm__ volatile("");
}

/*
 * How a hook in assembly times a call. The *stamp* is the time at which the CPU's present interval
 * began. As in timing.c, the hook ends the interval by moving the stamp, does the table work, and
 * moves the stamp past that work.
 *
 * It leaves the whole call to kprof_hook_event unless the stamp is set, and has the same high 32
 * bits, or *epoch*, as the counter. It leaves the table work to kprof_timing_miss unless the billed
 * PC and the arc are both in their home slots, the first that a search would try.
 */
#ifndef KPROF_TIMING_HOOK_H
#define KPROF_TIMING_HOOK_H

#include "../counts/counts.h"
#include "timeline.h"

#if KPROF_TIMES_IN_ASM

/* From the arc table. */
#define KPROF_TIMING_IS_SET "-92"
#define KPROF_TIMING_STAMP "-80"
#define KPROF_TIMING_HIGH "-76"
#define KPROF_TIMING_CHECK "-72"
#define KPROF_TIMING_TO_SAMPLES "-48"
KPROF_STATIC_ASSERT(timing_in_timeline,
                    __builtin_offsetof(struct kprof_timeline, is_timing) == 36 &&
                        __builtin_offsetof(struct kprof_timeline, stamp) == 48 &&
                        __builtin_offsetof(struct kprof_arc_table, to_samples) == 16);

/* Add 4 to the first for an exit. */
#define KPROF_TIMING_OVERHEAD "kprof_events"
#define KPROF_TIMING_QUICK_CYCLES "kprof_events+24"
#define KPROF_TIMING_MASK "kprof_events+28"
#define KPROF_TIMING_ORIGIN "kprof_events+32"
KPROF_STATIC_ASSERT(timing_in_events,
                    KPROF_HOOK_ASM == 0 &&
                        __builtin_offsetof(struct kprof_events, sample_origin) == 32);

/*
 * The assembly finds a sample slot and subtracts the overhead as kprof_count_cycles does, but with
 * shifts that assume these values.
 */
#define KPROF_TIMING_GOLDEN "-0x61c8864f"
KPROF_STATIC_ASSERT(timing_in_samples,
                    sizeof(struct kprof_sample_slot) == 1 << 4 && KPROF_CYCLE_PARTS == 1 << 4 &&
                        KPROF_DEBT_IN_OVERHEADS == 1 << 6 && KPROF_GOLDEN + 0x61c8864f == 0);

/* An interval that the assembly has ended. Only the low 32 bits of `time` and `cycles` count. */
struct kprof_ended {
    uintfptr_t time, cycles;
    struct kprof_arc *table;
};

/* site and pc are as for kprof_hook_event. */
void kprof_timing_miss(uintfptr_t site, uintfptr_t pc, const struct kprof_ended *ended)
    __attribute__((__visibility__("hidden")));

#endif

#endif

/* What a dump says of the recording itself: what was started, by which clock, and for how long. */
#ifndef RUN_H
#define RUN_H

#include <kprof/format.h>
#include <stdbool.h>
#include <stdint.h>

struct run {
    uint32_t flags;       /* KPROF_RUN_ flags, and the bits of each mode that was started */
    uint64_t nanoseconds; /* for which sampling was on; 0 if unknown */
    uint64_t lap_ns;      /* of a cycle counter that wraps; 0 if it is not known to */
    /* The samples that those times call for, and by how many the clock clearly missed that. */
    uint64_t ticks_due, ticks_short, ticks_over;
    uint64_t returns, unmatched_returns, guessed_threads; /* that `kprof record` met */

    /* Of a stream. */
    uint64_t lost_packets, missed[KPROF_TOTALS];
    uint64_t undescribed;       /* samples and bills whose frames never came */
    uint64_t from_ms, until_ms; /* of an excerpt; both 0 in a sum of several */
};

/* What a kernel knows of its sampling. */
struct sampling {
    uint64_t cycles, cycles_hz, starts;
    uint64_t ticks;
    uint32_t rate_hz, ticking_cpus;
};

/* Fills in the duration and the ticks. */
void judge_sampling(struct run *run, const struct sampling *sampling);

/* Each side's clock matters only if it took samples. */
void run_add(struct run *sum, bool sum_has_ticks, const struct run *part, bool part_has_ticks);

/* What follows the number of missing samples, to free. */
char *explain_short_ticks(const struct run *run);

#endif

/* What the profile shows of the profiling clock and the cycle counter, and what it cannot show. */
#include <inttypes.h>

#include "analyse.h"

#define DAY_NS (86400ull * NANOSECOND_HZ)

void explain_no_samples(struct analysis *analysis, bool has_calls)
{
    const struct profile *profile = analysis->profile;
    uint32_t modes = profile->mode | profile->run.flags;
    bool is_known = profile->run.flags & KPROF_RUN_KNOWN;

    if (modes & KPROF_SAMPLES || (!is_known && (has_calls || profile->mode)))
        NOTE(analysis, "There are no samples: the profiling clock never ticked; call profclock "
                       "from a timer, or profile for longer.");
    else if (has_calls || modes & KPROF_ARCS)
        NOTE(analysis, "There are no samples: only calls were asked for; add KPROF_SAMPLES to the "
                       "mode.");
    else
        NOTE(analysis, "The profile is empty: profiling was never started, or was reset; run "
                       "`kgmon -b` or call kprof_start first.");
    if (!is_known && !has_calls && !profile->mode)
        NOTE(analysis, "If profiling did run, its timer never fired; this dump cannot tell.");
}

static void doubt_cpus(struct analysis *analysis)
{
    uint32_t cpus = analysis->profile->cpus, silent = cpus;
    bool *has_ticked = allocate(cpus, sizeof *has_ticked);

    EACH (stack, analysis->shown->stacks) {
        if (stack->cpu < cpus && !has_ticked[stack->cpu]) {
            has_ticked[stack->cpu] = true;
            silent--;
        }
    }
    if (silent && silent < cpus && !is_filtered(analysis) && !analysis->profile->damage.inputs)
        CAVEAT(analysis,
               "%" PRIu32 " of %" PRIu32 " CPUs have no sample. If they ran, the clock did not "
               "reach them, or their samples were billed to another.",
               silent, cpus);
    free(has_ticked);
}

static void doubt_sampling(struct analysis *analysis)
{
    const struct run *run = &analysis->profile->run;

    if (run->ticks_short) {
        char *explanation = explain_short_ticks(run);

        NOTE(analysis, "Lost: %" PRIu64 " %s.", run->ticks_short, explanation);
        free(explanation);
    }
    if (!analysis->shown->unfiltered)
        return;
    if (!(run->flags & KPROF_RUN_INDEPENDENT))
        CAVEAT(analysis, "Shares and their bounds hold only if the clock is independent of the "
                         "work, and nothing shows that it is: samples from the scheduler's tick "
                         "can miss a whole task.");
    if (run->ticks_over)
        CAVEAT(analysis,
               "There are %" PRIu64 " more samples than the %" PRIu64 " that were due. Unless "
               "several CPUs share a table, rate_hz or the cycle counter is wrong.",
               run->ticks_over, run->ticks_due);
    doubt_cpus(analysis);
}

static void doubt_counter(struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;

    if (profile->run.lap_ns && profile->run.lap_ns < DAY_NS)
        CAVEAT(analysis,
               "The cycle counter wraps every %.6g seconds. A longer stretch in which nothing read "
               "it is shown too short.",
               (double)profile->run.lap_ns / NANOSECOND_HZ);
    if (!(profile->run.flags & KPROF_RUN_KNOWN) &&
        profile_counter(profile, ALL_CPUS, KPROF_EVENTS_UNFINISHED))
        CAVEAT(analysis, "Release 1.0 also took the events after a wrap of the cycle counter for "
                         "half stored ones.");
}

void doubt_clocks(struct analysis *analysis)
{
    const struct measure *measure = analysis->shown->measure;

    if (measure->source == MEASURE_DECLARED && !(measure->is_billed && amount_per_second(measure)))
        return;
    if (measure->is_sampled)
        doubt_sampling(analysis);
    else
        doubt_counter(analysis);
}

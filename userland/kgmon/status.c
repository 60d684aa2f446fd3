/* The status line, table use and losses. */
#include <stdio.h>

#include "kgmon.h"

static void print_samples(const struct kprof_status *status)
{
    const kprof_u64 *counters = status->counters;
    unsigned long long kernel =
        status->exact_ticks + status->coarse_ticks + counters[KPROF_TICKS_OUTSIDE];
    unsigned long long user = counters[KPROF_TICKS_USER], idle = counters[KPROF_TICKS_IDLE];

    if (status->is_timed) {
        printf("  cycles: %llu at %llu Hz (kernel %llu, user %llu); %lu of %lu slots used\n",
               kernel + user, (unsigned long long)status->cycles_hz, kernel, user,
               (unsigned long)status->sample_slots_used, (unsigned long)status->sample_slots);
        return;
    }
    printf("  samples: %llu at %lu Hz (kernel %llu, user %llu, idle %llu); %lu of %lu slots used\n",
           kernel + user + idle, (unsigned long)status->rate_hz, kernel, user, idle,
           (unsigned long)status->sample_slots_used, (unsigned long)status->sample_slots);
}

static const char *state_name(const struct kprof_status *status)
{
    unsigned mode = status->mode;

    if (mode & KPROF_TIMING)
        return "running (high resolution)";
    if (mode & KPROF_TRACE)
        return mode & KPROF_OVERWRITE ? "running (tracing, overwriting)" : "running (tracing)";
    return mode ? "running" : status->frozen_mode ? "frozen" : "off";
}

static bool print_loss(unsigned long long count, const char *explanation)
{
    if (count && explanation)
        printf("  lost: %llu %s\n", count, explanation);
    return count && explanation;
}

static bool print_short_ticks(const struct kprof_status *status)
{
    struct sampling sampling = {status->sampled_cycles,  status->cycles_hz,
                                status->sampling_starts, status->exact_ticks + status->coarse_ticks,
                                status->rate_hz,         status->ticking_cpus};
    struct run run = {0};
    char *explanation;

    for (unsigned id = 0; id <= KPROF_TICKS_BAD_CPU; id++)
        sampling.ticks += status->counters[id];
    if (!status->is_timed)
        judge_sampling(&run, &sampling);
    explanation = explain_short_ticks(&run);
    print_loss(run.ticks_short, explanation);
    free(explanation);
    return run.ticks_short;
}

/* The same losses as in kprof's report. */
static void print_losses(const struct kprof_status *status, bool are_rings_searched)
{
    bool lost = print_loss(status->coarse_ticks, coarse_explanation);

    for (unsigned id = 0; id < sizeof status->counters / sizeof *status->counters; id++)
        lost |= print_loss(status->counters[id], loss_explanation(id));
    lost |= print_loss(status->outside_events, loss_explanation(KPROF_CALLS_OUTSIDE));
    lost |= print_loss(status->cut_ticks, cut_explanation);
    if (status->merged_ticks)
        printf("  lost: %llu samples %s\n", (unsigned long long)status->merged_ticks,
               merged_explanation);
    if (!(print_short_ticks(status) || lost || status->merged_ticks))
        puts(are_rings_searched || !status->events
                 ? "  lost: nothing"
                 : "  lost: nothing that is counted; halt the trace to have its events checked");
}

void print_status(const struct kprof_status *status, bool are_rings_searched)
{
    printf("kgmon: kernel profiling is %s.\n", state_name(status));
    print_samples(status);
    printf("  calls: %llu; %lu of %lu slots used\n", (unsigned long long)status->calls,
           (unsigned long)status->arc_slots_used, (unsigned long)status->arc_slots);
    if (status->mode & KPROF_STACKS || status->stack_ticks)
        printf("  stacks: %llu; %lu of %lu slots used\n", (unsigned long long)status->stack_ticks,
               (unsigned long)status->stack_slots_used, (unsigned long)status->stack_slots);
    if (status->mode & KPROF_TRACE || status->events)
        printf("  events: %llu; %lu slots for each CPU; %llu overwritten\n",
               (unsigned long long)status->events, (unsigned long)status->ring_slots,
               (unsigned long long)status->counters[KPROF_EVENTS_OVERWRITTEN]);
    if (status->mode & KPROF_MEASURES || status->bills)
        printf("  bills: %llu; %lu of %lu slots used\n", (unsigned long long)status->bills,
               (unsigned long)status->bill_slots_used, (unsigned long)status->bill_slots);
    if (status->cpus > 1)
        printf("  cpus: %lu, %s\n", (unsigned long)status->cpus,
               status->arc_tables > 1 ? "each with its own tables; the fullest are shown"
                                      : "sharing one arc table");
    print_losses(status, are_rings_searched);
}

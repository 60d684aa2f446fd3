/* What a billed measure has lost, and what it cannot show. */
#include <inttypes.h>
#include <string.h>

#include "analyse.h"

static bool is_named(const struct weights *weights, const char *name)
{
    return strcmp(weights->measure->name, name) == 0;
}

static bool is_wait(const struct weights *weights)
{
    return is_named(weights, "offcpu") || is_named(weights, "runq");
}

static void note_bills(struct analysis *analysis, const struct weights *weights, uint64_t count,
                       enum kprof_counter id)
{
    if (count)
        NOTE(analysis, "Lost from %s: %" PRIu64 " %s.", weights->measure->name, count,
             loss_explanation(id));
}

static void note_counter(struct analysis *analysis, const struct weights *weights,
                         enum kprof_counter id)
{
    note_bills(analysis, weights, profile_counter(analysis->profile, ALL_CPUS, id), id);
}

static void note_losses(struct analysis *analysis, const struct weights *weights)
{
    const struct profile *profile = analysis->profile;
    uint64_t unplaced = 0, unstacked = 0, outside = 0;

    EACH (sample, profile->samples) {
        uint64_t *sum = !sample->frame                 ? &unstacked
                        : is_unplaced(profile, sample) ? &unplaced
                        : is_at_origin(profile, sample) && sample->address == KPROF_FROM_UNKNOWN
                            ? &outside
                            : NULL;

        if (sum && &profile->measures.items[sample->measure] == weights->measure)
            *sum = add_counts(*sum, sample->bills.count);
    }
    note_bills(analysis, weights, unplaced, KPROF_BILLS_UNPLACED);
    if (profile_counter(profile, ALL_CPUS, KPROF_BILLS_UNSTACKED))
        note_bills(analysis, weights, unstacked, KPROF_BILLS_UNSTACKED);
    else if (unstacked)
        NOTE(analysis, "%" PRIu64 " bills of %s have an address but no stack.%s", unstacked,
             weights->measure->name, weights->has_stacks ? "" : " Stacks need KPROF_WITH_STACKS.");
    if (outside)
        NOTE(analysis,
             "Lost from %s: %" PRIu64 " bills came from outside the text range; check "
             "text_start and text_end.",
             weights->measure->name, outside);
    if (weights == analysis->shown && profile_counter(profile, ALL_CPUS, KPROF_BILLS_BAD_CPU))
        NOTE(analysis, "Lost: %" PRIu64 " %s.",
             profile_counter(profile, ALL_CPUS, KPROF_BILLS_BAD_CPU),
             loss_explanation(KPROF_BILLS_BAD_CPU));
    if (is_wait(weights))
        note_counter(analysis, weights, KPROF_WAITS_DROPPED);
    if (is_named(weights, "irqoff"))
        note_counter(analysis, weights, KPROF_MASKINGS_UNENDED);
}

void describe_billing(struct analysis *analysis, const struct weights *weights)
{
    note_losses(analysis, weights);
    if (weights != analysis->shown)
        return;
    if (is_wait(weights))
        CAVEAT(analysis, "Only waits that began and ended while it was recorded are here.%s",
               is_named(weights, "runq") ? " A thread that was preempted has no key." : "");
    if (shows_bills(weights) && strcmp(weights->measure->unit, "cycles") == 0)
        CAVEAT(analysis,
               "The cycle rate is 0, so seconds are unknown; set cycles_hz in kprof_config.");
}

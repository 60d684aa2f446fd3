/* Notes on what a stream's reader did not see. */
#include <inttypes.h>

#include "analyse.h"

/* To free: such as "12 samples and 3 calls". Null if there is nothing to list. */
static char *list_missed(const struct profile *profile)
{
    const char *const units[KPROF_TOTALS] = {
        time_measure(profile)->is_sampled ? "samples" : "cycles", "calls", "bills", "events"};
    char *list = NULL;

    for (unsigned total = 0; total < KPROF_TOTALS; total++) {
        char *before = list;

        if (!profile->run.missed[total])
            continue;
        list = format_text("%s%s%" PRIu64 " %s", before ? before : "", before ? " and " : "",
                           profile->run.missed[total], units[total]);
        free(before);
    }
    return list;
}

void describe_stream(struct analysis *analysis)
{
    const struct run *run = &analysis->profile->run;
    char *missed = list_missed(analysis->profile);

    if (run->lost_packets)
        NOTE(analysis, "%s%" PRIu64 " of the stream's packets %s missing%s%s.",
             run->flags & KPROF_RUN_JOINED_LATE ? "The capture began late: " : "",
             run->lost_packets, run->lost_packets == 1 ? "is" : "are",
             missed ? ", and so this profile lacks " : "", missed ? missed : "");
    free(missed);
    if (run->undescribed)
        NOTE(analysis,
             "%" PRIu64 " samples or bills are left out, since their stacks were not described in "
             "this capture; that is repeated every 16 rounds, or about 4 seconds.",
             run->undescribed);
    if (run->flags & KPROF_RUN_EXCERPT && run->until_ms)
        CAVEAT(analysis, "These counts are those from %.3f to %.3f seconds of the stream.",
               (double)run->from_ms / 1000, (double)run->until_ms / 1000);
    if (run->flags & (KPROF_RUN_EXCERPT | KPROF_RUN_JOINED_LATE) && shows_bills(analysis->shown))
        CAVEAT(
            analysis,
            "In part of a stream, a maximum is an upper bound: it may come from an earlier bill.");
    if (run->flags & KPROF_RUN_UNENDED)
        CAVEAT(analysis,
               "The stream was still going on; the counts are those up to its last whole round.");
}

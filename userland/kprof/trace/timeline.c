/* Surveys a trace, and replays it. */
#include "timeline.h"

#include "jumps.h"
#include "unannounced.h"

void timeline_replay(struct timeline *timeline, struct listener listener)
{
    timeline->listener = listener;
    timeline->totals = (struct replay_totals){0};
    timeline->next_orphan = timeline->dead_ends_met = 0;
    EACH (thread, timeline->threads)
        (*thread)->now = (*thread)->running = (*thread)->in_interrupts = (*thread)->blocked = 0;
    for (uint32_t run = 0; run < timeline->profile->recordings.count && !timeline->refusal; run++) {
        replay_run(timeline, run);
        if (timeline->sites.has_refused)
            timeline->refusal = timeline->is_surveyed
                                    ? file_changed
                                    : "it has more than " VALUE_TEXT(
                                          CALL_SITES_MAX) " different hooks and traps; trace less "
                                                          "code, with a filter";
    }
}

/* The last to return is the outermost. */
static int compare_orphans(const void *a, const void *b)
{
    const struct orphan *left = a, *right = b;

    return left->life != right->life ? COMPARE(left->life, right->life)
                                     : COMPARE(right->order, left->order);
}

struct timeline *timeline_open(struct analysis *analysis)
{
    struct timeline *timeline = allocate(1, sizeof *timeline);

    timeline->profile = analysis->profile;
    call_sites_init(&timeline->sites, analysis->resolver);
    timeline_replay(timeline, (struct listener){0});
    timeline->are_doubts_settled = true;
    if (settle_jumps(timeline) || timeline->needs_second_survey) {
        timeline->orphans.count = 0;
        timeline_replay(timeline, (struct listener){0});
    }
    SORT(timeline->orphans, compare_orphans);
    name_threads(timeline);
    timeline->filter = is_filtered(analysis) ? &analysis->options.filter : NULL;
    timeline->keeps_by_whole_stack = analysis->shown->measure->source == MEASURE_BLOCKED;
    timeline->is_surveyed = timeline->sites.is_closed = true;
    return timeline;
}

void timeline_close(struct timeline *timeline)
{
    if (!timeline)
        return;
    EACH (thread, timeline->threads) {
        free((*thread)->name);
        free((*thread)->label);
        free(*thread);
    }
    free(timeline->threads.items);
    free(timeline->orphans.items);
    free(timeline->dead_ends.items);
    map_free(&timeline->thread_indexes);
    map_free(&timeline->unreturned);
    call_sites_free(&timeline->sites);
    free(timeline);
}

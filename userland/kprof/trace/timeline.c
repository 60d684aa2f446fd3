/* What outlasts a replay: the threads, and what the survey found. */
#include "timeline.h"

#include <inttypes.h>

static const char file_changed[] = "the dump changed while it was being read";

struct thread *timeline_thread(struct timeline *timeline, uint32_t run, uint32_t cpu, uint64_t id)
{
    uint32_t *index = map_at(&timeline->thread_indexes, id ? id : cpu, 2 * run + !id);
    struct thread *thread;

    if (*index != MAP_ABSENT)
        return timeline->threads.items[*index];
    if (timeline->is_surveyed || timeline->threads.count == THREADS_MAX) {
        timeline->refusal =
            timeline->is_surveyed
                ? file_changed
                : "it has more than " VALUE_TEXT(THREADS_MAX) " threads; trace for a shorter time";
        return NULL;
    }
    thread = allocate(1, sizeof *thread);
    *index = (uint32_t)timeline->threads.count;
    *thread = (struct thread){.id = id, .index = *index, .run = run, .cpu = cpu};
    return PUSH(timeline->threads, thread);
}

static void name_threads(struct timeline *timeline)
{
    const struct profile *profile = timeline->profile;

    for (uint32_t run = 0; run < profile->recordings.count; run++) {
        EACH (name, profile->recordings.items[run].threads) {
            uint32_t index = map_get(&timeline->thread_indexes, name->number, 2 * run);

            if (index != MAP_ABSENT && name->text[0]) {
                free(timeline->threads.items[index]->name);
                timeline->threads.items[index]->name = format_text("%s", name->text);
            }
        }
    }
    EACH (each, timeline->threads) {
        struct thread *thread = *each;

        thread->has_name = thread->name;
        if (!thread->name)
            thread->name = thread->id ? format_text("[thread %" PRIu64 "]", thread->id)
                                      : format_text("[cpu %" PRIu32 "]", thread->cpu);
    }
}

void timeline_replay(struct timeline *timeline, struct listener listener)
{
    timeline->listener = listener;
    timeline->totals = (struct replay_totals){0};
    timeline->next_orphan = 0;
    EACH (thread, timeline->threads)
        (*thread)->now = (*thread)->running = (*thread)->blocked = 0;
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

struct timeline *timeline_open(struct analysis *analysis, struct analysis_options options)
{
    struct timeline *timeline = allocate(1, sizeof *timeline);

    timeline->profile = analysis->profile;
    call_sites_init(&timeline->sites, analysis, options);
    timeline_replay(timeline, (struct listener){0});
    SORT(timeline->orphans, compare_orphans);
    name_threads(timeline);
    timeline->is_surveyed = timeline->sites.is_closed = true;
    return timeline;
}

void timeline_close(struct timeline *timeline)
{
    if (!timeline)
        return;
    EACH (thread, timeline->threads) {
        free((*thread)->name);
        free(*thread);
    }
    free(timeline->threads.items);
    free(timeline->orphans.items);
    map_free(&timeline->thread_indexes);
    call_sites_free(&timeline->sites);
    free(timeline);
}

/* The threads of a trace, and their names. */
#include <inttypes.h>

#include "timeline.h"

const char file_changed[] = "the dump changed while it was being read";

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

void name_threads(struct timeline *timeline)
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
        char id[24] = "", run[24] = "";

        if (thread->name)
            snprintf(id, sizeof id, " %" PRIu64, thread->id);
        else
            thread->name = thread->id ? format_text("[thread %" PRIu64 "]", thread->id)
                                      : format_text("[cpu %" PRIu32 "]", thread->cpu);
        if (profile->recordings.count > 1)
            snprintf(run, sizeof run, " (run %" PRIu32 ")", thread->run + 1);
        thread->label = format_text("%s%s%s", thread->name, id, run);
    }
}

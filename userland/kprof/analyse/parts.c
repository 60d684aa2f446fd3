#include "parts.h"

#include <inttypes.h>

#include "../base/text.h"

static bool is_about_events(const struct counter *counter)
{
    return counter->id >= KPROF_EVENTS_DROPPED && counter->id <= KPROF_EVENTS_UNFINISHED;
}

/* Counters of an unknown kind stay with either part. */
static void drop_counters(struct profile *profile, bool of_events)
{
    EACH (counter, profile->counters)
        if (counter->id < KPROF_COUNTERS && is_about_events(counter) == of_events)
            counter->value = 0;
}

/* Null if there are none. */
static char *describe_counts(const struct profile *profile)
{
    uint64_t ticks = 0, calls = profile_counter(profile, ALL_CPUS, KPROF_CALLS_OUTSIDE);

    EACH (sample, profile->samples)
        ticks = add_counts(ticks, sample->ticks);
    EACH (counter, profile->counters)
        ticks = add_counts(ticks, counter->id <= KPROF_TICKS_BAD_CPU ? counter->value : 0);
    EACH (arc, profile->arcs)
        calls = add_counts(calls, arc->calls);
    if (!ticks && !calls && !profile->blocks.count)
        return NULL;
    return format_text("Only the trace is shown. There are also counts, of %" PRIu64
                       " %s and %" PRIu64 " calls; see them with --use counts.",
                       ticks, tick_unit(profile), calls);
}

static void drop_counts(struct profile *profile)
{
    drop_counters(profile, false);
    EACH (process, profile->processes)
        free(process->name);
    profile->samples.count = profile->arcs.count = profile->blocks.count = 0;
    profile->frames.count = profile->processes.count = 0;
    profile->is_timed = true;
    profile->rate_hz = profile->recordings.items->cycle_hz ? NANOSECOND_HZ : 0;
}

static void drop_traces(struct profile *profile)
{
    drop_counters(profile, true);
    EACH (recording, profile->recordings)
        recording_free(recording);
    profile->recordings.count = 0;
}

bool keep_part(struct profile *profile, enum part part, char **note)
{
    char *dropped;

    if (!profile->recordings.count) {
        if (part == PART_TRACE)
            warn("there is no trace; record one with `kgmon -t`");
        return part != PART_TRACE;
    }
    dropped = describe_counts(profile);
    if (part != PART_COUNTS) {
        drop_counts(profile);
    } else if (dropped) {
        free(dropped);
        dropped = format_text("Only the counts are shown. There is also a trace; see it with "
                              "`kprof report --use trace`.");
        drop_traces(profile);
    } else {
        warn("there is only a trace, and no counts; record those with `kgmon -b` or `kgmon -B`");
        return false;
    }
    if (note)
        *note = dropped;
    else
        free(dropped);
    return true;
}

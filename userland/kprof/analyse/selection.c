/* Chooses the measure to show, as --use and --measure say. */
#include <inttypes.h>
#include <string.h>

#include "../base/text.h"
#include "analyse.h"

bool is_measure_present(const struct profile *profile, uint32_t measure)
{
    return measure != TIME_MEASURE || profile->measures.count == 1 || has_amounts(profile, measure);
}

/* With its amounts. Time keeps its place in the list. */
static void drop_measure(struct profile *profile, uint32_t index)
{
    size_t kept = 0;

    EACH (sample, profile->samples) {
        if (sample->measure == index)
            continue;
        sample->measure -= index != TIME_MEASURE && sample->measure > index;
        profile->samples.items[kept++] = *sample;
    }
    profile->samples.count = kept;
    kept = 0;
    EACH (bucket, profile->buckets) {
        if (bucket->measure == index)
            continue;
        bucket->measure -= index != TIME_MEASURE && bucket->measure > index;
        profile->buckets.items[kept++] = *bucket;
    }
    profile->buckets.count = kept;
    if (index != TIME_MEASURE) {
        memmove(&profile->measures.items[index], &profile->measures.items[index + 1],
                (--profile->measures.count - index) * sizeof *profile->measures.items);
        return;
    }
    EACH (counter, profile->counters)
        if (counter->id <= KPROF_TICKS_BAD_CPU || counter->id == KPROF_STACKS_DROPPED)
            counter->value = 0;
}

static bool is_about_events(const struct counter *counter)
{
    return (counter->id >= KPROF_EVENTS_DROPPED && counter->id <= KPROF_EVENTS_UNFINISHED) ||
           counter->id == KPROF_TRACE_PAUSES;
}

static bool is_about_either_part(const struct counter *counter)
{
    return counter->id >= KPROF_COUNTERS || counter->id == KPROF_CYCLES_WENT_BACK ||
           counter->id == KPROF_IMAGES_REFUSED;
}

static void drop_measures_and_counters(struct profile *profile, bool of_trace)
{
    for (uint32_t index = (uint32_t)profile->measures.count; index--;)
        if (is_from_trace(&profile->measures.items[index]) == of_trace)
            drop_measure(profile, index);
    EACH (counter, profile->counters)
        if (!is_about_either_part(counter) && is_about_events(counter) == of_trace)
            counter->value = 0;
}

static bool has_counts(const struct profile *profile)
{
    EACH (measure, profile->measures)
        if (measure->source == MEASURE_DECLARED)
            return true;
    return has_amounts(profile, TIME_MEASURE) || profile->arcs.count || profile->blocks.count ||
           profile_counter(profile, ALL_CPUS, KPROF_CALLS_OUTSIDE);
}

static char *describe_counts(const struct profile *profile)
{
    uint64_t time = 0, calls = profile_counter(profile, ALL_CPUS, KPROF_CALLS_OUTSIDE);

    EACH (sample, profile->samples)
        time = add_counts(time, sample->measure == TIME_MEASURE ? sample->amount : 0);
    EACH (counter, profile->counters)
        time = add_counts(time, counter->id <= KPROF_TICKS_BAD_CPU ? counter->value : 0);
    EACH (arc, profile->arcs)
        calls = add_counts(calls, arc->calls);
    return format_text("Only the trace is shown. There are also counts, of %" PRIu64
                       " %s and %" PRIu64 " calls; see them with --use counts.",
                       time, time_measure(profile)->unit, calls);
}

static void drop_counts(struct profile *profile, note_list *notes)
{
    if (has_counts(profile))
        PUSH(*notes, describe_counts(profile));
    drop_measures_and_counters(profile, false);
    EACH (process, profile->processes)
        free(process->name);
    profile->arcs.count = profile->blocks.count = 0;
    profile->frames.count = profile->processes.count = 0;
}

static void drop_traces(struct profile *profile, note_list *notes)
{
    PUSH(*notes, format_text("Only the counts are shown. There is also a trace; see it with "
                             "`kprof report --use trace`."));
    drop_measures_and_counters(profile, true);
    EACH (recording, profile->recordings)
        recording_free(recording);
    profile->recordings.count = 0;
}

/* Returns false, after saying why, if only the other part is there. */
static bool keep_part(struct profile *profile, enum part part, note_list *notes)
{
    if (part == PART_TRACE && !profile->recordings.count) {
        warn("there is no trace; record one with `kgmon -t`");
        return false;
    }
    if (part == PART_COUNTS && profile->recordings.count && !has_counts(profile)) {
        warn("there is only a trace, and no counts; record those with `kgmon -b` or `kgmon -B`");
        return false;
    }
    if (part == PART_TRACE)
        drop_counts(profile, notes);
    else if (part == PART_COUNTS && profile->recordings.count)
        drop_traces(profile, notes);
    return true;
}

/* Their names with commas between them, to free. */
static char *list_measures(const struct profile *profile, bool with_traces, uint32_t but)
{
    char *list = format_text("%s", "");

    for (uint32_t index = 0; index < profile->measures.count; index++) {
        const struct measure *measure = &profile->measures.items[index];
        char *shorter = list;

        if (index == but || !is_measure_present(profile, index) ||
            (is_from_trace(measure) && !with_traces))
            continue;
        list = format_text("%s%s%s", shorter, *shorter ? ", " : "", measure->name);
        free(shorter);
    }
    return list;
}

static uint32_t default_measure(const struct profile *profile)
{
    uint32_t running = find_measure(profile, exact_time(MEASURE_RUNNING, true).name);

    if (running != NO_MEASURE)
        return running;
    for (uint32_t index = 0; index < profile->measures.count; index++)
        if (has_amounts(profile, index))
            return index;
    return is_measure_present(profile, TIME_MEASURE) ? TIME_MEASURE : TIME_MEASURE + 1;
}

/* Where there is no other time, a trace's answers to that name. */
static uint32_t named_measure(const struct profile *profile, const char *name)
{
    uint32_t index = find_measure(profile, name);
    char *list;

    if (index != NO_MEASURE && is_measure_present(profile, index))
        return index;
    if (index == TIME_MEASURE && profile->recordings.count)
        return default_measure(profile);
    list = list_measures(profile, true, NO_MEASURE);
    warn("there is no measure named %s; choose from: %s", name, list);
    free(list);
    return NO_MEASURE;
}

static void note_other_measures(const struct profile *profile, uint32_t shown, note_list *notes)
{
    char *others = list_measures(profile, false, shown);

    if (*others && strcmp(others, time_measure(profile)->name) != 0)
        PUSH(*notes, format_text("This is %s. For the rest, give --measure with one of: %s.",
                                 profile->measures.items[shown].name, others));
    free(others);
}

uint32_t select_measure(struct profile *profile, struct selection selection, note_list *notes)
{
    struct measure shown;
    uint32_t index;

    if (!keep_part(profile, selection.part, notes))
        return NO_MEASURE;
    index =
        selection.measure ? named_measure(profile, selection.measure) : default_measure(profile);
    if (index == NO_MEASURE || selection.keeps_all)
        return index;
    shown = profile->measures.items[index];
    if (!selection.measure)
        note_other_measures(profile, index, notes);
    keep_part(profile, is_from_trace(&shown) ? PART_TRACE : PART_COUNTS, notes);
    for (index = (uint32_t)profile->measures.count; index--;)
        if (!is_from_trace(&profile->measures.items[index]) &&
            strcmp(profile->measures.items[index].name, shown.name) != 0)
            drop_measure(profile, index);
    return find_measure(profile, shown.name);
}

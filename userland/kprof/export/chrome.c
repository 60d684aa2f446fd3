/*
 * Chrome's trace event format, which Perfetto opens. Each run is two processes: one with a track
 * of calls for each thread, and one with a track for each CPU that shows which thread had it.
 */
#include <inttypes.h>

#include "../base/json.h"
#include "../trace/account.h"
#include "format.h"

struct slice {
    uint64_t begin, end;
    uint32_t function;
    bool has_entry, has_exit, is_kept;
};
typedef VECTOR(struct slice) slice_list;

struct writer {
    struct json json;
    const struct analysis *analysis;
    bool *has_track;       /* for each run and CPU */
    slice_list *unwritten; /* for each thread, in the order of entry */
};

struct track {
    uint64_t process, number;
};

static struct track thread_track(const struct thread *thread)
{
    return (struct track){2 * (uint64_t)thread->run + 2, thread->index + 1};
}

/* Some viewers want a track's number to be unique among all processes. */
static struct track cpu_track(const struct writer *writer, const struct thread *thread)
{
    return (struct track){
        2 * (uint64_t)thread->run + 1,
        THREADS_MAX + 1 + (uint64_t)thread->run * writer->analysis->profile->cpus + thread->cpu};
}

/* Leaves the event open. Its times are in microseconds. */
static void begin_event(struct json *json, const char *phase, struct track track, uint64_t time,
                        const char *name)
{
    json_object(json, NULL);
    json_string(json, "ph", phase);
    json_count(json, "pid", track.process);
    json_count(json, "tid", track.number);
    json_thousandths(json, "ts", time);
    json_string(json, "name", name);
}

/* Frees the name. */
static void put_track_name(struct json *json, const char *kind, struct track track, char *name)
{
    begin_event(json, "M", track, 0, kind);
    json_object(json, "args");
    json_string(json, "name", name);
    json_end(json);
    json_end(json);
    free(name);
}

/* Whole slices, because some viewers pair begin and end events across threads. Leaves it open. */
static void begin_slice(struct json *json, struct track track, uint64_t begin, uint64_t end,
                        const char *name)
{
    begin_event(json, "X", track, begin, name);
    json_thousandths(json, "dur", end - begin);
}

static void put_call(struct writer *writer, const struct thread *thread, const struct slice *slice)
{
    struct json *json = &writer->json;

    begin_slice(json, thread_track(thread), slice->begin, slice->end,
                writer->analysis->functions.items[slice->function].label);
    if (!slice->has_entry || !slice->has_exit) {
        json_object(json, "args");
        if (!slice->has_entry)
            json_string(json, "entry", "missing");
        if (!slice->has_exit)
            json_string(json, "exit", "missing");
        json_end(json);
    }
    json_end(json);
}

static void on_enter(void *self, const struct thread *thread, struct call *call)
{
    slice_list *slices = &((struct writer *)self)->unwritten[thread->index];

    call->node = (uint32_t)slices->count;
    PUSH(*slices, (struct slice){0});
}

/* Viewers nest slices that begin together in the file's order, so such a call waits for its caller.
 */
static void on_leave(void *self, const struct thread *thread, const struct call *call,
                     bool has_exit)
{
    struct writer *writer = self;
    slice_list *slices = &writer->unwritten[thread->index];
    bool is_call = call->kind != CALL_TOPLEVEL;

    slices->items[call->node] =
        (struct slice){call->began,     thread->now, call->function,
                       call->has_entry, has_exit,    is_call && call->is_kept};
    if (is_call && call[-1].kind != CALL_TOPLEVEL && call[-1].began == call->began)
        return;
    for (size_t index = call->node; index < slices->count; index++)
        if (slices->items[index].is_kept)
            put_call(writer, thread, &slices->items[index]);
    slices->count = call->node;
}

static void on_ran(void *self, const struct thread *thread, uint64_t since)
{
    struct writer *writer = self;
    struct track track = cpu_track(writer, thread);

    if (!writer->has_track[track.number - THREADS_MAX - 1])
        put_track_name(&writer->json, "thread_name", track,
                       format_text("CPU %" PRIu32, thread->cpu));
    writer->has_track[track.number - THREADS_MAX - 1] = true;
    if (thread->now == since)
        return;
    begin_slice(&writer->json, track, since, thread->now, thread->label);
    json_end(&writer->json);
}

static void on_mark(void *self, const struct thread *thread, const char *label, uint64_t value)
{
    struct json *json = &((struct writer *)self)->json;

    begin_event(json, "i", thread_track(thread), thread->now, label);
    json_string(json, "s", "t");
    json_object(json, "args");
    json_count(json, "value", value);
    json_end(json);
    json_end(json);
}

static void put_names(struct json *json, const struct timeline *timeline)
{
    size_t runs = timeline->profile->recordings.count;

    begin_event(json, "M", (struct track){1, 0}, 0, "process_sort_index");
    json_object(json, "args");
    json_count(json, "sort_index", 0);
    json_end(json);
    json_end(json);
    for (uint64_t process = 1; process <= 2 * runs; process++) {
        const char *kind = process % 2 ? "CPUs" : "Threads";

        put_track_name(json, "process_name", (struct track){process, 0},
                       runs > 1 ? format_text("%s of run %" PRIu64, kind, (process + 1) / 2)
                                : format_text("%s", kind));
    }
    EACH (thread, timeline->threads)
        put_track_name(json, "thread_name", thread_track(*thread),
                       format_text("%s", (*thread)->label));
}

static const char *write_chrome(FILE *file, const struct analysis *analysis,
                                struct export_options options)
{
    const struct profile *profile = analysis->profile;
    const char *problem = lack_of_events(analysis);
    struct writer writer = {{file, .line_depth = 2, .is_for_viewer = true}, .analysis = analysis};
    struct json *json = &writer.json;

    (void)options;
    if (problem)
        return problem;
    writer.has_track = allocate(profile->recordings.count * profile->cpus, sizeof(bool));
    writer.unwritten = allocate(analysis->account->timeline->threads.count, sizeof(slice_list));
    json_object(json, NULL);
    json_string(json, "displayTimeUnit", "ns");
    json_array(json, "traceEvents");
    put_names(json, analysis->account->timeline);
    timeline_replay(
        analysis->account->timeline,
        (struct listener){
            .enter = on_enter, .leave = on_leave, .ran = on_ran, .mark = on_mark, .self = &writer});
    json_end(json);
    json_object(json, "otherData");
    json_array(json, "notes");
    EACH (note, analysis->notes)
        json_string(json, NULL, *note);
    json_end(json);
    json_end(json);
    json_end(json);
    EACH (thread, analysis->account->timeline->threads)
        free(writer.unwritten[(*thread)->index].items);
    free(writer.unwritten);
    free(writer.has_track);
    return analysis->account->timeline->refusal;
}

const struct format chrome_format = {
    .name = "chrome",
    .summary = "a trace, for Perfetto",
    .write = write_chrome,
};

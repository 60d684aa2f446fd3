/*
 * Chrome's trace event format, which Perfetto opens. Each run is two processes: one with a track
 * of calls for each thread, and one with a track for each CPU that shows which thread had it.
 */
#include <inttypes.h>
#include <string.h>

#include "../base/text.h"
#include "../trace/account.h"
#include "writers.h"

#define HEAD_BYTES 128 /* of an event, before its name */

struct writer {
    FILE *file;
    const struct analysis *analysis;
    char **functions, **threads; /* their names, as JSON */
    bool *has_track;             /* for each run and CPU */
};

/* Viewers would hide control characters, so they are spelled out as in the other outputs. */
static char *json_name(const char *name)
{
    char *clean = printable(name, ""), *json = NULL;
    size_t bytes;
    FILE *text = open_memstream(&json, &bytes);

    if (text)
        put_json_string(text, clean);
    if (!text || fclose(text) != 0) {
        warn("out of memory");
        exit(EXIT_FAILURE);
    }
    free(clean);
    return json;
}

/* printf would take most of the time. */
static char *append_digits(char *end, uint64_t number, unsigned least)
{
    char digits[20], *first = digits + sizeof digits;

    for (unsigned count = 0; number || count < least; count++, number /= 10)
        *--first = (char)('0' + number % 10);
    return mempcpy(end, first, (size_t)(digits + sizeof digits - first));
}

static char *append_microseconds(char *end, uint64_t time)
{
    return append_digits(stpcpy(append_digits(end, time / 1000, 1), "."), time % 1000, 3);
}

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

/* Leaves the event open. */
static void put_head(const struct writer *writer, const char *phase, struct track track,
                     uint64_t time, const char *name)
{
    char text[HEAD_BYTES], *end = stpcpy(stpcpy(text, ",\n{\"ph\":\""), phase);

    end = append_digits(stpcpy(end, "\",\"pid\":"), track.process, 1);
    end = append_digits(stpcpy(end, ",\"tid\":"), track.number, 1);
    end = stpcpy(append_microseconds(stpcpy(end, ",\"ts\":"), time), ",\"name\":");
    fwrite_unlocked(text, 1, (size_t)(end - text), writer->file);
    fputs_unlocked(name, writer->file);
}

static void put_track_name(const struct writer *writer, const char *kind, struct track track,
                           char *name)
{
    char *json = json_name(name);

    put_head(writer, "M", track, 0, kind);
    fprintf(writer->file, ",\"args\":{\"name\":%s}}", json);
    free(json);
    free(name);
}

/* Whole slices, because some viewers pair begin and end events across threads. Leaves it open. */
static void put_slice(const struct writer *writer, struct track track, uint64_t begin, uint64_t end,
                      const char *name)
{
    char text[HEAD_BYTES];

    put_head(writer, "X", track, begin, name);
    *append_microseconds(stpcpy(text, ",\"dur\":"), end - begin) = 0;
    fputs_unlocked(text, writer->file);
}

static void on_leave(void *self, const struct thread *thread, const struct call *call,
                     bool has_exit)
{
    static const char *const endings[2][2] = {
        {",\"args\":{\"entry\":\"missing\",\"exit\":\"missing\"}}",
         ",\"args\":{\"entry\":\"missing\"}}"},
        {",\"args\":{\"exit\":\"missing\"}}", "}"}};
    const struct writer *writer = self;

    if (call->kind == CALL_TOPLEVEL)
        return;
    put_slice(writer, thread_track(thread), call->began, thread->now,
              writer->functions[call->function]);
    fputs_unlocked(endings[call->has_entry][has_exit], writer->file);
}

static void on_ran(void *self, const struct thread *thread, uint64_t since)
{
    const struct writer *writer = self;
    struct track track = cpu_track(writer, thread);

    if (!writer->has_track[track.number - THREADS_MAX - 1])
        put_track_name(writer, "\"thread_name\"", track, format_text("CPU %" PRIu32, thread->cpu));
    writer->has_track[track.number - THREADS_MAX - 1] = true;
    if (thread->now == since)
        return;
    put_slice(writer, track, since, thread->now, writer->threads[thread->index]);
    fputs_unlocked("}", writer->file);
}

static void on_mark(void *self, const struct thread *thread, const char *label, uint64_t value)
{
    const struct writer *writer = self;
    char *name = json_name(label);

    put_head(writer, "i", thread_track(thread), thread->now, name);
    fprintf(writer->file, ",\"s\":\"t\",\"args\":{\"value\":%" PRIu64 "}}", value);
    free(name);
}

static void put_names(struct writer *writer)
{
    const struct analysis *analysis = writer->analysis;
    const struct timeline *timeline = analysis->account->timeline;
    size_t runs = analysis->profile->recordings.count;

    for (uint64_t process = 1; process <= 2 * runs; process++) {
        const char *kind = process % 2 ? "CPUs" : "Threads";

        put_track_name(writer, "\"process_name\"", (struct track){process, 0},
                       runs > 1 ? format_text("%s of run %" PRIu64, kind, (process + 1) / 2)
                                : format_text("%s", kind));
    }
    for (uint32_t index = 0; index < timeline->threads.count; index++) {
        char *label = thread_label(analysis, index);

        writer->threads[index] = json_name(label);
        put_track_name(writer, "\"thread_name\"", thread_track(timeline->threads.items[index]),
                       label);
    }
    for (size_t index = 0; index < analysis->functions.count; index++)
        writer->functions[index] = json_name(analysis->functions.items[index].name);
}

static void free_names(char **names, size_t count)
{
    while (count--)
        free(names[count]);
    free(names);
}

const char *write_chrome(FILE *file, const struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    struct timeline *timeline = analysis->account->timeline;
    struct writer writer = {.file = file,
                            .analysis = analysis,
                            .functions = allocate(analysis->functions.count, sizeof(char *)),
                            .threads = allocate(timeline->threads.count, sizeof(char *)),
                            .has_track =
                                allocate(profile->recordings.count * profile->cpus, sizeof(bool))};

    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
          "{\"ph\":\"M\",\"pid\":1,\"tid\":0,\"name\":\"process_sort_index\",\"args\":{\"sort_"
          "index\":0}}",
          file);
    put_names(&writer);
    timeline_replay(
        timeline,
        (struct listener){.leave = on_leave, .ran = on_ran, .mark = on_mark, .self = &writer});
    fputs("\n],\"otherData\":{\"notes\":[", file);
    EACH (note, analysis->notes) {
        fputs(note > analysis->notes.items ? "," : "", file);
        put_json_string(file, *note);
    }
    fputs("]}}\n", file);
    free_names(writer.functions, analysis->functions.count);
    free_names(writer.threads, timeline->threads.count);
    free(writer.has_track);
    return timeline->refusal;
}

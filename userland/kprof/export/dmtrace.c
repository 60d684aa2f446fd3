/*
 * Android's method trace, version 2, for dmtracedump. It knows neither switches nor interrupts, so
 * each thread's clock counts only its time on a CPU, and each level of interrupt on it is a thread
 * of its own. The totals then equal the report's.
 */
#include <inttypes.h>

#include "../base/text.h"
#include "../trace/account.h"
#include "format.h"

#define DMTRACE_TICK_NS 1000 /* what dmtracedump assumes */
#define VERSION 2
#define HEADER_BYTES 32
#define TRACKS_MAX 32767 /* dmtracedump's limit */
#define NO_TRACK UINT32_MAX
#define ACTION_ENTER 0
#define ACTION_EXIT 1

/* What a call's `edge` holds. */
enum {
    UNWRITTEN,
    WRITTEN
};

struct track {
    uint32_t thread, level;
    uint32_t above; /* the track of the interrupts that it takes */
    uint64_t clock;
};

struct writer {
    FILE *file; /* null while only measuring */
    const struct analysis *analysis;
    VECTOR(struct track) tracks;
    uint32_t *lowest_tracks; /* for each thread */
    uint64_t tick_ns, calls, short_calls;
};

static void put_little_endian(FILE *file, uint64_t number, unsigned bytes)
{
    for (; bytes--; number >>= 8)
        putc_unlocked((uint8_t)number, file);
}

static uint32_t track_for(struct writer *writer, const struct thread *thread,
                          const struct call *call)
{
    struct track track = {.thread = thread->index, .above = NO_TRACK};
    uint32_t *link = &writer->lowest_tracks[thread->index];

    if (call->kind == CALL_INTERRUPT) {
        link = &writer->tracks.items[call[-1].node].above;
        track.level = writer->tracks.items[call[-1].node].level + 1;
    }
    if (*link != NO_TRACK)
        return *link;
    /* The export is refused, but the replay goes on. */
    if (writer->tracks.count > TRACKS_MAX)
        return 0;
    *link = (uint32_t)writer->tracks.count;
    PUSH(writer->tracks, track);
    return (uint32_t)writer->tracks.count - 1;
}

/* Moments are rounded, not durations, so that errors cancel instead of adding up. */
static void put_event(const struct writer *writer, const struct thread *thread,
                      const struct call *call, unsigned action)
{
    uint64_t time = writer->tracks.items[call->node].clock + thread->running -
                    thread->calls.items[call->context].running;

    if (!writer->file)
        return;
    put_little_endian(writer->file, call->node + 1, 2);
    put_little_endian(writer->file, 4 * (call->function + 1) + action, 4);
    put_little_endian(writer->file, time / writer->tick_ns, 4);
}

/* A call that a filter leaves out is written late, if a call above it is kept. Its clock waits. */
static void write_entries(struct writer *writer, const struct thread *thread, struct call *call)
{
    struct call *first = call;

    while (caller_of_call(first) && first[-1].edge == UNWRITTEN)
        first--;
    for (; first <= call; first++) {
        first->edge = WRITTEN;
        put_event(writer, thread, first, ACTION_ENTER);
    }
}

static void on_enter(void *self, const struct thread *thread, struct call *call)
{
    call->node = caller_of_call(call) ? call[-1].node : track_for(self, thread, call);
    call->edge = UNWRITTEN;
    if (call->is_kept)
        write_entries(self, thread, call);
}

static void on_leave(void *self, const struct thread *thread, const struct call *call,
                     bool has_exit)
{
    struct writer *writer = self;
    uint64_t running = thread->running - call->running;

    if (call->edge == UNWRITTEN)
        return;
    put_event(writer, thread, call, ACTION_EXIT);
    if (!caller_of_call(call))
        writer->tracks.items[call->node].clock =
            add_counts(writer->tracks.items[call->node].clock, running);
    writer->calls += has_exit;
    writer->short_calls += has_exit && running < writer->tick_ns;
}

/* Returns the longest track's time. */
static uint64_t replay(struct writer *writer)
{
    uint64_t longest = 0;

    writer->calls = writer->short_calls = 0;
    timeline_replay(writer->analysis->account->timeline,
                    (struct listener){.enter = on_enter, .leave = on_leave, .self = writer});
    EACH (track, writer->tracks) {
        longest = track->clock > longest ? track->clock : longest;
        track->clock = 0;
    }
    return longest;
}

/* A field may be neither empty nor begin with a blank. */
static void put_field(FILE *file, const char *text)
{
    fputc('\t', file);
    put_printable(file, *text ? text : "[unnamed]", *text == ' ' ? " " : "");
}

static void put_keys(const struct writer *writer)
{
    const struct analysis *analysis = writer->analysis;
    FILE *file = writer->file;

    fprintf(file, "*version\n%d\nclock=thread-cpu\ntick-ns=%" PRIu64 "\n*threads\n", VERSION,
            writer->tick_ns);
    EACH (track, writer->tracks) {
        fprintf(file, "%td", track - writer->tracks.items + 1);
        put_field(file, analysis->account->timeline->threads.items[track->thread]->label);
        if (track->level)
            fprintf(file, ", interrupt level %" PRIu32, track->level);
        fputc('\n', file);
    }
    fputs("*methods\n", file);
    EACH (function, analysis->functions) {
        fprintf(file, "0x%tx", 4 * (function - analysis->functions.items + 1));
        put_field(file, function->image == NO_IMAGE
                            ? "kprof"
                            : analysis->profile->images.items[function->image].name);
        put_field(file, function->label);
        fputs("\t()\n", file);
    }
    fputs("*end\nSLOW", file);
    put_little_endian(file, VERSION, 2);
    put_little_endian(file, HEADER_BYTES, 2);
    put_little_endian(file, 0, HEADER_BYTES - 8);
}

static const char *check_fit(const struct writer *writer, uint64_t longest)
{
    static char message[160];
    uint64_t tick_ns = writer->tick_ns;

    if (writer->tracks.count == 0)
        return "the trace has no events";
    if (writer->tracks.count > TRACKS_MAX)
        return "dmtracedump takes at most 32767 threads, and each thread's interrupts count as one";
    if (longest / tick_ns <= UINT32_MAX)
        return NULL;
    while (longest / tick_ns > UINT32_MAX)
        tick_ns *= 10;
    snprintf(message, sizeof message,
             "a thread ran for %.1f seconds, which would wrap the format's 32-bit times; give "
             "--tick %" PRIu64,
             (double)longest / NANOSECOND_HZ, tick_ns);
    return message;
}

static const char *write_trace(FILE *file, const struct analysis *analysis, uint64_t tick_ns)
{
    const struct timeline *timeline = analysis->account->timeline;
    struct writer writer = {.analysis = analysis,
                            .lowest_tracks = allocate(timeline->threads.count, sizeof(uint32_t)),
                            .tick_ns = tick_ns};
    const char *problem;

    for (size_t index = 0; index < timeline->threads.count; index++)
        writer.lowest_tracks[index] = NO_TRACK;
    problem = check_fit(&writer, replay(&writer));
    if (!problem) {
        writer.file = file;
        put_keys(&writer);
        replay(&writer);
    }
    if (!problem && tick_ns != DMTRACE_TICK_NS)
        warn("where dmtracedump says microseconds, read units of %" PRIu64 " ns", tick_ns);
    if (!problem && tick_ns > 1 && writer.short_calls)
        warn("%" PRIu64 " of %" PRIu64 " calls are shorter than the tick of %" PRIu64
             " ns, and show as 0 or 1; a smaller --tick keeps their times",
             writer.short_calls, writer.calls, tick_ns);
    free(writer.tracks.items);
    free(writer.lowest_tracks);
    return problem ? problem : timeline->refusal;
}

static const char *write_dmtrace(FILE *file, const struct analysis *analysis,
                                 struct export_options options)
{
    const char *problem = lack_of_events(analysis);

    return problem
               ? problem
               : write_trace(file, analysis, options.tick_ns ? options.tick_ns : DMTRACE_TICK_NS);
}

const struct format dmtrace_format = {
    .name = "dmtrace",
    .summary = "a trace, for Android's dmtracedump",
    .option = "tick",
    .write = write_dmtrace,
};

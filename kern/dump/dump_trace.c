/* Turns the rings into EVENTS records: images and small differences. */
#include "dump.h"
#include "ring_reader.h"

#if KPROF_WITH_TRACE

/* The longest run of items that one slot leads to. */
#define EVENT_BYTES_MAX 28

struct ring_writer {
    struct kprof_stream *stream;
    struct kprof_ring_reader reader;
    kprof_u64 clock;
    kprof_u32 thread, reported; /* of the unfinished events */
    int has_events;

    /* Of the open record. */
    unsigned image, depth, top;
    kprof_u32 position, open[KPROF_OPEN_CALLS];
};

static void put_item(struct ring_writer *writer, unsigned token, kprof_u64 field)
{
    kprof_stream_number(writer->stream, token);
    kprof_stream_number(writer->stream, field);
}

/* Makes room for an event, and moves the clock to it. Returns the step. */
static kprof_u64 begin_event(struct ring_writer *writer, kprof_u64 time)
{
    struct kprof_stream *stream = writer->stream;
    kprof_u64 before = writer->has_events ? writer->clock : time;
    kprof_u32 unreported = writer->reader.unfinished - writer->reported;
    int is_plain = !unreported && time - before < 1u << 14;

    if (!writer->has_events || !kprof_stream_has_room(stream, is_plain ? 13 : EVENT_BYTES_MAX)) {
        kprof_stream_record(stream, KPROF_RECORD_EVENTS);
        kprof_stream_number(stream, writer->reader.timeline->cpu);
        kprof_stream_number(stream, before);
        kprof_stream_number(stream, writer->thread);
        writer->image = writer->depth = writer->position = 0;
    }
    if (unreported)
        put_item(writer, KPROF_TOKEN_LOST, unreported);
    if (time < before)
        put_item(writer, KPROF_TOKEN_BACK, before - time);
    writer->reported += unreported;
    writer->has_events = 1;
    writer->clock = time;
    return time < before ? 0 : time - before;
}

static void put_call(struct ring_writer *writer, const struct kprof_ring_event *event)
{
    unsigned image = event->image, is_exit = event->word & 1;
    kprof_u64 step = begin_event(writer, event->time);
    kprof_u32 position = 0, reference = writer->position;

    if (image != KPROF_NO_IMAGE)
        position = (kprof_u32)(event->pc -
                               (kprof_image_at(writer->reader.arena, image)->text_start & ~3ull)) /
                   4;
    if (image != writer->image)
        put_item(writer, KPROF_TOKEN_IMAGE, image == KPROF_NO_IMAGE ? 0 : image + 1);
    if (!is_exit) {
        writer->open[++writer->top % KPROF_OPEN_CALLS] = position;
        writer->depth += writer->depth < KPROF_OPEN_CALLS;
    } else if (writer->depth) {
        reference = writer->open[writer->top-- % KPROF_OPEN_CALLS];
        writer->depth--;
    }
    kprof_stream_number(writer->stream,
                        KPROF_TOKEN_CALL + is_exit +
                            (position >= reference ? 4 * (kprof_u64)(position - reference)
                                                   : 4 * (kprof_u64)(reference - position) - 2));
    kprof_stream_number(writer->stream, step);
    writer->image = image;
    writer->position = position;
}

static void put_code(struct ring_writer *writer, const struct kprof_ring_event *event)
{
    kprof_u32 small = KPROF_CODE_SMALL(event->word - writer->reader.origin);

    switch (KPROF_CODE_KIND(event->word)) {
    case KPROF_CODE_IN:
        if (event->value != writer->thread) {
            put_item(writer, KPROF_TOKEN_SWITCH, begin_event(writer, event->time));
            kprof_stream_number(writer->stream, writer->thread = event->value);
        }
        break;
    case KPROF_CODE_TRAP:
        if (small % 4 == KPROF_TRAP_LEAVE) {
            put_item(writer, small == KPROF_TRAP_LEAVE ? KPROF_TOKEN_LEAVE : KPROF_TOKEN_THREAD_END,
                     begin_event(writer, event->time));
        } else {
            put_item(writer, KPROF_TOKEN_SYSCALL + small % 4, begin_event(writer, event->time));
            kprof_stream_number(writer->stream, small / 4);
        }
        break;
    case KPROF_CODE_MARK:
        put_item(writer, KPROF_TOKEN_MARK, begin_event(writer, event->time));
        kprof_stream_number(writer->stream, small);
        kprof_stream_number(writer->stream, event->value);
        break;
    case KPROF_CODE_START:
        put_item(writer, KPROF_TOKEN_START, begin_event(writer, event->time));
        kprof_stream_number(writer->stream, small);
        break;
    default:
        break;
    }
}

static KPROF_NOINLINE void dump_ring(struct kprof_stream *stream, struct kprof_arena *arena,
                                     unsigned cpu)
{
    struct ring_writer writer;
    struct kprof_ring_reader *reader = &writer.reader;
    struct kprof_ring_event event;

    kprof_zero(&writer, sizeof writer);
    writer.stream = stream;
    kprof_ring_open(reader, arena, cpu);
    writer.thread = reader->first_thread;
    while (!stream->error && kprof_ring_read(reader, &event)) {
        if (event.is_call)
            put_call(&writer, &event);
        else
            put_code(&writer, &event);
    }
    kprof_dump_pair(stream, KPROF_RECORD_COUNTERS, cpu, KPROF_EVENTS_DROPPED,
                    kprof_count_read(&reader->timeline->dropped));
    kprof_dump_pair(stream, KPROF_RECORD_COUNTERS, cpu, KPROF_EVENTS_OVERWRITTEN,
                    kprof_ring_overwritten(arena, &reader->extent));
    kprof_dump_pair(stream, KPROF_RECORD_COUNTERS, cpu, KPROF_EVENTS_UNFINISHED,
                    reader->unfinished);
    kprof_dump_pair(stream, KPROF_RECORD_COUNTERS, cpu, KPROF_CYCLES_WENT_BACK, reader->steps_back);
}

void kprof_dump_trace(struct kprof_stream *stream, struct kprof_arena *arena)
{
    if (kprof_ring_slots_used(arena) == 0)
        return;
    kprof_dump_names(stream, arena, &arena->labels, KPROF_RECORD_LABEL, 0);
    kprof_dump_names(stream, arena, &arena->threads, KPROF_RECORD_THREAD, 0);
    for (unsigned cpu = 0; cpu < arena->timelines.count; cpu++)
        dump_ring(stream, arena, cpu);
}

#endif

/* An event is written as small differences: from the last one's time, and from a recent address. */
#include "event_writer.h"

#if KPROF_WITH_TRACE

/* In PACKED_EVENTS, the step comes first and has a code in its low bits. */
KPROF_INLINE void put_packed(struct kprof_stream *stream, kprof_u64 step, unsigned code)
{
    kprof_stream_number(stream, step << KPROF_PACKED_BITS | code);
}

static KPROF_SENDS void put_token(struct kprof_stream *stream, kprof_u64 token, kprof_u64 step)
{
    if (kprof_is_in_packet(stream)) {
        put_packed(stream, step,
                   token == KPROF_TOKEN_LEAVE ? KPROF_PACKED_LEAVE : KPROF_PACKED_SPELLED);
        if (token != KPROF_TOKEN_LEAVE)
            kprof_stream_number(stream, token);
        return;
    }
    kprof_stream_number(stream, token);
    kprof_stream_number(stream, step);
}

/* An item that is no event, and has no step. */
static KPROF_SENDS void put_aside(struct kprof_stream *stream, unsigned token, kprof_u64 field)
{
    if (kprof_is_in_packet(stream))
        put_packed(stream, 0, KPROF_PACKED_SPELLED);
    kprof_stream_number(stream, token);
    kprof_stream_number(stream, field);
}

/* A trap or a switch. In a packet, the first few that a record spells out become codes. */
static KPROF_SENDS void put_numbered(struct kprof_stream *stream,
                                     KPROF_UNUSED struct kprof_event_writer *writer, unsigned token,
                                     kprof_u64 step, kprof_u32 number)
{
#if KPROF_WITH_STREAM
    for (unsigned index = 0; index < writer->learned; index++) {
        if (writer->tokens[index] == token && writer->fields[index] == number) {
            put_packed(stream, step, KPROF_PACKED_LEARNED + index);
            return;
        }
    }
    if (kprof_is_in_packet(stream) && writer->learned < KPROF_LEARNED_CODES) {
        writer->tokens[writer->learned] = (kprof_u8)token;
        writer->fields[writer->learned++] = number;
    }
#endif
    put_token(stream, token, step);
    kprof_stream_number(stream, number);
}

/* Makes room for an event, and moves the clock to it. Returns the step. */
static KPROF_SENDS kprof_u64 begin_event(struct kprof_stream *stream,
                                         struct kprof_event_writer *writer, kprof_u64 time)
{
    unsigned kind = kprof_is_in_packet(stream) ? KPROF_RECORD_PACKED_EVENTS : KPROF_RECORD_EVENTS;
    unsigned cpu = writer->reader.timeline->cpu;
    /* A packed step has no room for its top bits. */
    int follows = writer->has_events && !(kprof_is_in_packet(stream) && time > writer->clock &&
                                          (time - writer->clock) >> (64 - KPROF_PACKED_BITS));
    kprof_u64 before = follows ? writer->clock : time;
    kprof_u32 unreported = writer->reader.unfinished - writer->reported;
    int is_plain = !unreported && time - before < 1u << 14;

    if (!follows || stream->kind != kind || stream->subject != cpu ||
        !kprof_stream_has_room(stream,
                               is_plain ? KPROF_EVENT_BYTES_MAX - 15 : KPROF_EVENT_BYTES_MAX)) {
        kprof_stream_record(stream, kind);
        kprof_stream_number(stream, stream->subject = cpu);
        kprof_stream_number(stream, before);
        kprof_stream_number(stream, writer->thread);
        writer->image = writer->depth = writer->position = 0;
#if KPROF_WITH_STREAM
        writer->learned = 0;
#endif
    }
    if (unreported)
        put_aside(stream, KPROF_TOKEN_LOST, unreported);
    if (time < before)
        put_aside(stream, KPROF_TOKEN_BACK, before - time);
    writer->reported += unreported;
    writer->has_events = 1;
    writer->clock = time;
    return time < before ? 0 : time - before;
}

static KPROF_SENDS void put_call(struct kprof_stream *stream, struct kprof_event_writer *writer,
                                 const struct kprof_ring_event *event)
{
    unsigned image = event->image, is_exit = event->word & 1;
    kprof_u64 step = begin_event(stream, writer, event->time);
    kprof_u32 position = 0, reference = writer->position;

    if (image != KPROF_NO_IMAGE)
        position = (kprof_u32)(event->pc -
                               (kprof_image_at(writer->reader.arena, image)->text_start & ~3ull)) /
                   4;
    if (image != writer->image)
        put_aside(stream, KPROF_TOKEN_IMAGE, image == KPROF_NO_IMAGE ? 0 : image + 1);
    if (!is_exit) {
        writer->open[++writer->top % KPROF_OPEN_CALLS] = position;
        writer->depth += writer->depth < KPROF_OPEN_CALLS;
    } else if (writer->depth) {
        reference = writer->open[writer->top-- % KPROF_OPEN_CALLS];
        writer->depth--;
    }
    put_token(stream,
              KPROF_TOKEN_CALL + is_exit +
                  (position >= reference ? 4 * (kprof_u64)(position - reference)
                                         : 4 * (kprof_u64)(reference - position) - 2),
              step);
    writer->image = image;
    writer->position = position;
}

KPROF_INLINE unsigned put_trap(struct kprof_stream *stream, struct kprof_event_writer *writer,
                               const struct kprof_ring_event *event, kprof_u32 small)
{
    if (KPROF_READS_LOSSES && small == KPROF_TRAP_LOST) {
        begin_event(stream, writer, writer->has_events ? writer->clock : event->time);
        put_aside(stream, KPROF_TOKEN_LOST, event->value);
        return 0;
    }
    if (small % 4 == KPROF_TRAP_LEAVE)
        put_token(stream, small == KPROF_TRAP_LEAVE ? KPROF_TOKEN_LEAVE : KPROF_TOKEN_THREAD_END,
                  begin_event(stream, writer, event->time));
    else
        put_numbered(stream, writer, KPROF_TOKEN_SYSCALL + small % 4,
                     begin_event(stream, writer, event->time), small / 4);
    return 1;
}

KPROF_SENDS unsigned kprof_write_event(struct kprof_stream *stream,
                                       struct kprof_event_writer *writer,
                                       const struct kprof_ring_event *event)
{
    kprof_u32 small = KPROF_CODE_SMALL(event->word - writer->reader.origin);

    if (event->is_call) {
        put_call(stream, writer, event);
        return 1;
    }
    switch (KPROF_CODE_KIND(event->word)) {
    case KPROF_CODE_IN:
        if (event->value == writer->thread)
            return 0;
        put_numbered(stream, writer, KPROF_TOKEN_SWITCH, begin_event(stream, writer, event->time),
                     event->value);
        writer->thread = event->value;
        return 1;
    case KPROF_CODE_TRAP:
        return put_trap(stream, writer, event, small);
    case KPROF_CODE_MARK:
        put_token(stream, KPROF_TOKEN_MARK, begin_event(stream, writer, event->time));
        kprof_stream_number(stream, small);
        kprof_stream_number(stream, event->value);
        return 1;
    case KPROF_CODE_START:
        put_token(stream, KPROF_TOKEN_START, begin_event(stream, writer, event->time));
        kprof_stream_number(stream, small);
        return 1;
    default:
        return 0;
    }
}

#endif

/* Turns the rings into EVENTS records: whole times, images and small differences. */
#include "../events/ring.h"
#include "dump.h"

#if KPROF_WITH_TRACE

/* The longest run of items that one slot leads to. */
#define EVENT_BYTES_MAX 28

/* What read_slot gives for a slot that was taken and not filled. Its low bits are no event's. */
#define UNFINISHED 1u

struct ring_reader {
    struct kprof_stream *stream;
    struct kprof_arena *arena;
    struct kprof_timeline *timeline;
    struct kprof_ring_extent extent;
    kprof_u32 origin, slots; /* in use */

    kprof_u32 epoch, thread, unfinished, unreported;
    kprof_u64 first_time, clock;
    int has_events;

    /* Of the open record. */
    unsigned image, depth, top;
    kprof_u32 position, open[KPROF_OPEN_CALLS];
};

/* Slots are counted from the oldest. */
static kprof_u32 read_slot(const struct ring_reader *reader, kprof_u32 index, kprof_u32 *time)
{
    kprof_u32 older = reader->slots - reader->extent.next, word;
    struct kprof_event *slot = kprof_ring_slot(reader->timeline, kprof_first_head(reader->arena));

    *time = 0;
    if (index >= reader->slots)
        return UNFINISHED;
    slot += index < older ? reader->extent.next + index : index - older;
    word = KPROF_ACQUIRE(&slot->word);
    *time = KPROF_ACQUIRE(&slot->time);
    if (kprof_ring_is_retaken(reader->arena, reader->timeline, &reader->extent, index))
        return UNFINISHED;
    word ^= kprof_tag_after(reader->extent.tag, -(index < older));
    return (word ^ word >> 1) & 1 ? UNFINISHED : word;
}

static int is_code(const struct ring_reader *reader, kprof_u32 word, unsigned kind)
{
    return word != UNFINISHED && word - reader->origin < KPROF_CODE_SPACE &&
           KPROF_CODE_KIND(word) == kind;
}

static int read_value(const struct ring_reader *reader, kprof_u32 index, kprof_u32 *value)
{
    return is_code(reader, read_slot(reader, index + 1, value), KPROF_CODE_VALUE);
}

static int read_thread(const struct ring_reader *reader, kprof_u32 index, kprof_u32 word,
                       kprof_u32 *thread)
{
    *thread = KPROF_CODE_SMALL(word - reader->origin);
    return *thread < KPROF_SMALL_MAX || read_value(reader, index, thread);
}

/* A change records the old value too. With no change, the oldest events have today's. */
static void find_first_state(struct ring_reader *reader)
{
    int has_epoch = 0, has_thread = 0;

    reader->epoch = KPROF_PEEK(&reader->timeline->epoch);
    reader->thread = KPROF_PEEK(&reader->timeline->traced_thread);
    for (kprof_u32 index = 0; index < reader->slots && !(has_epoch && has_thread); index++) {
        kprof_u32 time, thread, word = read_slot(reader, index, &time);

        if (!has_epoch && is_code(reader, word, KPROF_CODE_EPOCH)) {
            reader->epoch = time;
            has_epoch = 1;
        } else if (!has_thread && is_code(reader, word, KPROF_CODE_OUT) &&
                   read_thread(reader, index, word, &thread)) {
            reader->thread = thread;
            has_thread = 1;
        }
    }
}

static void put_item(struct ring_reader *reader, unsigned token, kprof_u64 field)
{
    kprof_stream_number(reader->stream, token);
    kprof_stream_number(reader->stream, field);
}

/* Makes room for an event, and moves the clock to it. Returns the step. */
static kprof_u64 begin_event(struct ring_reader *reader, kprof_u64 time)
{
    struct kprof_stream *stream = reader->stream;
    kprof_u64 before = reader->has_events ? reader->clock : time;
    int is_plain = !reader->unreported && time - before < 1u << 14;

    if (!reader->has_events ||
        stream->used + (is_plain ? 13 : EVENT_BYTES_MAX) > KPROF_PAYLOAD_MAX) {
        kprof_stream_record(stream, KPROF_RECORD_EVENTS);
        kprof_stream_number(stream, reader->timeline->cpu);
        kprof_stream_number(stream, before);
        kprof_stream_number(stream, reader->thread);
        reader->image = reader->depth = reader->position = 0;
    }
    if (!reader->has_events)
        reader->first_time = time;
    if (reader->unreported)
        put_item(reader, KPROF_TOKEN_LOST, reader->unreported);
    if (time < before)
        put_item(reader, KPROF_TOKEN_BACK, before - time);
    reader->unreported = 0;
    reader->has_events = 1;
    reader->clock = time;
    return time < before ? 0 : time - before;
}

/* Of the images that have held pc, the first to outlast that time. */
static unsigned image_at_time(struct kprof_arena *arena, uintfptr_t pc, kprof_u64 time)
{
    unsigned found = KPROF_NO_IMAGE;
    kprof_u64 found_until = 0;

    for (unsigned index = 0; index < arena->images_used; index++) {
        const struct kprof_image_slot *image = kprof_image_at(arena, index);
        kprof_u64 until = image->state == KPROF_SLOT_LIVE ? ~(kprof_u64)0 : image->removed_at;

        if (image->state != KPROF_SLOT_FREE &&
            pc - (uintfptr_t)image->text_start < image->text_bytes && until >= time &&
            (found == KPROF_NO_IMAGE || until < found_until)) {
            found = index;
            found_until = until;
        }
    }
    return found;
}

static void put_call(struct ring_reader *reader, kprof_u32 word, kprof_u64 time)
{
    uintfptr_t pc =
        kprof_address_of(reader->arena, (word & ~3u) - 1 - (kprof_u32)reader->arena->sample_origin);
    unsigned image = image_at_time(reader->arena, pc, time), is_exit = word & 1;
    kprof_u64 step = begin_event(reader, time);
    kprof_u32 position = 0, reference = reader->position;

    if (image != KPROF_NO_IMAGE)
        position = (kprof_u32)(pc - (kprof_image_at(reader->arena, image)->text_start & ~3ull)) / 4;
    if (image != reader->image)
        put_item(reader, KPROF_TOKEN_IMAGE, image == KPROF_NO_IMAGE ? 0 : image + 1);
    if (!is_exit) {
        reader->open[++reader->top % KPROF_OPEN_CALLS] = position;
        reader->depth += reader->depth < KPROF_OPEN_CALLS;
    } else if (reader->depth) {
        reference = reader->open[reader->top-- % KPROF_OPEN_CALLS];
        reader->depth--;
    }
    kprof_stream_number(reader->stream,
                        KPROF_TOKEN_CALL + is_exit +
                            (position >= reference ? 4 * (kprof_u64)(position - reference)
                                                   : 4 * (kprof_u64)(reference - position) - 2));
    kprof_stream_number(reader->stream, step);
    reader->image = image;
    reader->position = position;
}

/* Returns 0 if the slot after it, which it needs, is unfinished. */
static int put_code(struct ring_reader *reader, kprof_u32 index, kprof_u32 word, kprof_u64 time)
{
    kprof_u32 small = KPROF_CODE_SMALL(word - reader->origin), value;

    switch (KPROF_CODE_KIND(word)) {
    case KPROF_CODE_IN:
        if (!read_thread(reader, index, word, &value))
            return 0;
        if (value != reader->thread) {
            put_item(reader, KPROF_TOKEN_SWITCH, begin_event(reader, time));
            kprof_stream_number(reader->stream, reader->thread = value);
        }
        break;
    case KPROF_CODE_TRAP:
        if (small % 4 == KPROF_TRAP_LEAVE) {
            put_item(reader, small == KPROF_TRAP_LEAVE ? KPROF_TOKEN_LEAVE : KPROF_TOKEN_THREAD_END,
                     begin_event(reader, time));
        } else {
            put_item(reader, KPROF_TOKEN_SYSCALL + small % 4, begin_event(reader, time));
            kprof_stream_number(reader->stream, small / 4);
        }
        break;
    case KPROF_CODE_MARK:
        if (!read_value(reader, index, &value))
            return 0;
        put_item(reader, KPROF_TOKEN_MARK, begin_event(reader, time));
        kprof_stream_number(reader->stream, small);
        kprof_stream_number(reader->stream, value);
        break;
    case KPROF_CODE_START:
        put_item(reader, KPROF_TOKEN_START, begin_event(reader, time));
        kprof_stream_number(reader->stream, small);
        break;
    default:
        break;
    }
    return 1;
}

static int has_time(const struct ring_reader *reader, kprof_u32 word)
{
    return word != UNFINISHED &&
           (word - reader->origin >= KPROF_CODE_SPACE || KPROF_CODE_KIND(word) > KPROF_CODE_EPOCH);
}

/*
 * A hook that was preempted for a whole lap, or across a reset, stores its event over a newer one.
 * That event is older than the ring; or, from another epoch, it lies beyond neighbours that agree
 * with each other.
 */
static int is_stray(const struct ring_reader *reader, kprof_u32 index, kprof_u64 time)
{
    kprof_u32 next;

    if (!reader->has_events)
        return 0;
    return time < reader->first_time ||
           (has_time(reader, read_slot(reader, index + 1, &next)) && next < (kprof_u32)time &&
            ((kprof_u64)reader->epoch << 32 | next) > reader->clock);
}

/* Returns 0 if the slot's event is lost. */
static int put_slot(struct ring_reader *reader, kprof_u32 index)
{
    kprof_u32 low, word = read_slot(reader, index, &low);
    kprof_u64 time = (kprof_u64)reader->epoch << 32 | low;

    if (is_code(reader, word, KPROF_CODE_EPOCH) && read_value(reader, index, &low))
        reader->epoch = low;
    if (!has_time(reader, word))
        return word != UNFINISHED;
    if (is_stray(reader, index, time))
        return 0;
    if (word - reader->origin < KPROF_CODE_SPACE)
        return put_code(reader, index, word, time);
    put_call(reader, word, time);
    return 1;
}

static KPROF_NOINLINE void dump_ring(struct kprof_stream *stream, struct kprof_arena *arena,
                                     unsigned cpu)
{
    struct ring_reader reader;

    kprof_zero(&reader, sizeof reader);
    reader.stream = stream;
    reader.arena = arena;
    reader.timeline = kprof_timeline_at(arena, cpu);
    reader.origin = kprof_ring_origin(arena);
    kprof_ring_measure(arena, reader.timeline, &reader.extent);
    reader.slots = reader.extent.laps ? arena->ring_slots : reader.extent.next;
    find_first_state(&reader);
    for (kprof_u32 index = 0; index < reader.slots && !stream->error; index++) {
        if (!put_slot(&reader, index)) {
            reader.unfinished++;
            reader.unreported++;
        }
    }
    kprof_dump_pair(stream, KPROF_RECORD_COUNTERS, cpu, KPROF_EVENTS_DROPPED,
                    kprof_count_read(&reader.timeline->dropped));
    kprof_dump_pair(stream, KPROF_RECORD_COUNTERS, cpu, KPROF_EVENTS_OVERWRITTEN,
                    kprof_ring_overwritten(arena, &reader.extent));
    kprof_dump_pair(stream, KPROF_RECORD_COUNTERS, cpu, KPROF_EVENTS_UNFINISHED, reader.unfinished);
}

static void dump_names(struct kprof_stream *stream, struct kprof_arena *arena,
                       const struct kprof_array *names, unsigned kind)
{
    for (unsigned index = 0; index < names->count; index++) {
        const struct kprof_name *name = kprof_item(arena, names, index);
        kprof_u32 number = KPROF_ACQUIRE(&name->number);
        unsigned length = 0;

        if (number == 0)
            continue;
        while (length < KPROF_LABEL_MAX && name->text[length])
            length++;
        kprof_stream_record(stream, kind);
        kprof_stream_number(stream, number);
        kprof_stream_string(stream, name->text, length);
    }
}

void kprof_dump_trace(struct kprof_stream *stream, struct kprof_arena *arena)
{
    if (kprof_ring_slots_used(arena) == 0)
        return;
    dump_names(stream, arena, &arena->labels, KPROF_RECORD_LABEL);
    dump_names(stream, arena, &arena->threads, KPROF_RECORD_THREAD);
    for (unsigned cpu = 0; cpu < arena->timelines.count; cpu++)
        dump_ring(stream, arena, cpu);
}

#endif

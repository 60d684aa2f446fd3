/* The EVENTS record of docs/format.md. */
#include "events.h"

void event_reader_init(struct event_reader *reader, const struct recording *recording,
                       const struct extent *extents, size_t count)
{
    *reader =
        (struct event_reader){.recording = recording,
                              .extents = extents,
                              .extents_end = extents + count,
                              .cursor = {.source = &recording->source, .skips_checksums = true}};
}

void event_reader_free(struct event_reader *reader)
{
    dump_cursor_free(&reader->cursor);
}

/* `number` is the dump's for an image, plus one. */
static void select_image(struct event_reader *reader, uint64_t number)
{
    struct event_context *context = &reader->context;
    const struct recording *recording = reader->recording;

    context->image = NO_IMAGE;
    context->base = context->stride = 0;
    context->last_position = UINT64_MAX;
    if (number && number <= recording->slots.count && recording->slots.items[number - 1].known) {
        const struct image_slot *slot = &recording->slots.items[number - 1];
        uint64_t misalignment = (slot->start + slot->load_bias) % 4;

        context->image = slot->index;
        context->base = slot->start - misalignment + 3;
        context->stride = 4;
        /* The return address of a hook at the very end lies just beyond the text. */
        context->last_position = (slot->bytes + misalignment) / 4;
    } else if (number && !recording->has_gap) {
        reader->fields.bad = true;
    }
}

/* Returns the end of the events that it stored, two at most. */
static struct event *begin_record(struct event_reader *reader, struct event *event)
{
    struct record record;
    uint64_t clock, thread;

    /* The records were whole when the profile was read, so the file has changed since. */
    if (dump_next_record(&reader->cursor, &record) != RECORD_READ) {
        reader->cursor.offset = reader->cursor.end;
        reader->fields.bad = true;
        return event;
    }
    reader->fields = record.fields;
    take_number(&reader->fields);
    clock = take_number(&reader->fields);
    thread = take_number(&reader->fields);
    if (reader->fields.bad)
        return event;
    if (reader->follows_record && clock != reader->context.clock)
        *event++ = (struct event){.kind = EVENT_MISSING};
    if (!reader->follows_record || thread != reader->thread)
        *event++ = (struct event){.kind = EVENT_RUNNING, .value = thread};
    reader->follows_record = true;
    reader->thread = thread;
    reader->context.clock = clock;
    reader->context.position = reader->context.open_count = 0;
    select_image(reader, 1);
    return event;
}

/* Returns where the number ends, which is beyond the record if it is bad. */
static __attribute__((noinline, cold)) const uint8_t *
take_long_number(const uint8_t *next, const uint8_t *end, uint64_t *number)
{
    struct fields fields = {next, end, false};

    *number = take_number(&fields);
    return fields.bad ? end + 1 : fields.next;
}

/*
 * Nearly all numbers have one or two bytes. These two may run up to four bytes beyond the payload,
 * into its checksum; the caller checks once for each item.
 */

/* Code repeats itself, so the length of a token is easy to predict. */
static inline uint64_t take_token(const uint8_t **next, const uint8_t *end)
{
    uint64_t low = (*next)[0], high = (*next)[1], number;

    if (low < 0x80) {
        *next += 1;
        return low;
    }
    if (__builtin_expect(high < 0x80, 1)) {
        *next += 2;
        return low - 0x80 + (high << 7);
    }
    *next = take_long_number(*next, end, &number);
    return number;
}

/* That of a step is not, so here no branch depends on it. */
static inline uint64_t take_step(const uint8_t **next, const uint8_t *end)
{
    uint64_t low = (*next)[0], is_long = low >> 7, high = (*next)[1] & -is_long, number;

    if (__builtin_expect(high >= 0x80, 0)) {
        *next = take_long_number(*next, end, &number);
        return number;
    }
    *next += 1 + is_long;
    return (low & 0x7f) | high << 7;
}

/* Decodes calls, up to an item of another kind. Copies let the state stay in registers. */
static __attribute__((noinline)) struct event *
take_calls(struct event_reader *reader, struct event *event, const struct event *end)
{
    struct event_context *context = &reader->context;
    const uint8_t *next = reader->fields.next, *last = reader->fields.end;
    uint64_t clock = context->clock, position = context->position;
    unsigned latest = context->latest, open_count = context->open_count;

    do {
        uint64_t code = take_token(&next, last) - KPROF_TOKEN_CALL;
        uint64_t distance = code >> 2 ^ -(code >> 1 & 1);

        if (code % 2 == 0) {
            position += distance;
            context->open[++latest % KPROF_OPEN_CALLS] = position;
            open_count += open_count < KPROF_OPEN_CALLS;
            event->kind = EVENT_ENTER;
        } else {
            if (open_count) {
                position = context->open[latest-- % KPROF_OPEN_CALLS];
                open_count--;
            }
            position += distance;
            event->kind = EVENT_EXIT;
        }
        clock += take_step(&next, last);
        if (next > last || position > context->last_position) {
            reader->fields.bad = true;
            return event;
        }
        event->time = clock;
        event->image = context->image;
        event->value = context->base + context->stride * position;
    } while (++event < end && next < last && *next >= KPROF_TOKEN_CALL);
    context->latest = latest;
    context->open_count = open_count;
    context->clock = clock;
    context->position = position;
    reader->fields.next = next;
    return event;
}

/* Returns whether the item was an event. */
static bool take_other(struct event_reader *reader, struct event *event)
{
    static const enum event_kind kinds[] = {
        [KPROF_TOKEN_SYSCALL] = EVENT_SYSCALL,     [KPROF_TOKEN_TRAP] = EVENT_TRAP,
        [KPROF_TOKEN_INTERRUPT] = EVENT_INTERRUPT, [KPROF_TOKEN_LEAVE] = EVENT_LEAVE,
        [KPROF_TOKEN_SWITCH] = EVENT_SWITCH,       [KPROF_TOKEN_THREAD_END] = EVENT_THREAD_END,
        [KPROF_TOKEN_MARK] = EVENT_MARK,           [KPROF_TOKEN_START] = EVENT_START};
    struct event_context *context = &reader->context;
    struct fields *fields = &reader->fields;
    uint64_t token = take_number(fields);
    unsigned skipped;

    if (token == KPROF_TOKEN_IMAGE) {
        select_image(reader, take_number(fields));
        return false;
    }
    if (token == KPROF_TOKEN_BACK) {
        context->clock -= take_number(fields);
        return false;
    }
    if (token == KPROF_TOKEN_LOST) {
        *event = (struct event){.kind = EVENT_LOST, .value = take_number(fields)};
        return !fields->bad && event->value;
    }
    context->clock += take_number(fields);
    *event = (struct event){.time = context->clock};
    if (token > KPROF_TOKEN_START) {
        take_string(fields, UINT16_MAX, &skipped);
        return false;
    }
    event->kind = kinds[token];
    if (token == KPROF_TOKEN_MARK)
        event->label = take_number(fields);
    if (token != KPROF_TOKEN_LEAVE && token != KPROF_TOKEN_THREAD_END)
        event->value = take_number(fields);
    if (token == KPROF_TOKEN_SWITCH)
        reader->thread = event->value;
    return !fields->bad;
}

size_t read_events(struct event_reader *reader, struct event *events, size_t room)
{
    struct event *event = events, *end = events + room;
    struct dump_cursor *cursor = &reader->cursor;

    while (end - event >= 2) {
        if (reader->fields.bad) {
            *event++ = (struct event){.kind = EVENT_MALFORMED};
            reader->fields = (struct fields){0};
            reader->follows_record = false;
        } else if (has_more(&reader->fields) && *reader->fields.next >= KPROF_TOKEN_CALL) {
            event = take_calls(reader, event, end);
        } else if (has_more(&reader->fields)) {
            event += take_other(reader, event);
        } else if (cursor->offset < cursor->end) {
            event = begin_record(reader, event);
        } else if (reader->extents < reader->extents_end) {
            cursor->offset = reader->extents->offset;
            cursor->end = reader->extents++->end;
        } else {
            break;
        }
    }
    return (size_t)(event - events);
}

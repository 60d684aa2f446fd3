/* Turns PACKED_EVENTS into EVENTS, which every reader of a trace knows. */
#include "../dump/record_writer.h"
#include "stream.h"

/* Each takes at least a byte. */
#define ITEMS_MAX_IN_RECORD 255

struct item {
    uint64_t token, step, fields[2];
};

static unsigned count_fields(uint64_t token)
{
    if (token == KPROF_TOKEN_MARK)
        return 2;
    return token <= KPROF_TOKEN_START && token != KPROF_TOKEN_LEAVE &&
           token != KPROF_TOKEN_THREAD_END;
}

static bool is_learned(uint64_t token)
{
    return (token >= KPROF_TOKEN_SYSCALL && token <= KPROF_TOKEN_INTERRUPT) ||
           token == KPROF_TOKEN_SWITCH;
}

/* A token that is reserved ends the record. */
static size_t take_items(struct fields *fields, struct item *items)
{
    struct item codes[KPROF_PACKED_CODES] = {[KPROF_PACKED_LEAVE] = {.token = KPROF_TOKEN_LEAVE}};
    size_t count = 0, known = KPROF_PACKED_LEARNED;

    for (; has_more(fields); count += !fields->bad) {
        uint64_t number = take_number(fields), code = number % KPROF_PACKED_CODES;
        struct item *item = &items[count];

        *item = codes[code];
        fields->bad |= code >= known;
        if (code == KPROF_PACKED_SPELLED) {
            item->token = take_number(fields);
            fields->bad |= item->token > KPROF_TOKEN_START && item->token < KPROF_TOKEN_CALL;
            for (unsigned field = 0; field < count_fields(item->token); field++)
                item->fields[field] = take_number(fields);
            if (is_learned(item->token) && known < KPROF_PACKED_CODES)
                codes[known++] = *item;
        }
        item->step = number >> KPROF_PACKED_BITS;
    }
    return count;
}

uint64_t unpack_events(struct record_writer *writer, struct fields payload, uint64_t from,
                       uint64_t until, uint64_t *first)
{
    uint64_t cpu = take_number(&payload), start = take_number(&payload),
             thread = take_number(&payload);
    uint64_t last = start, events = 0;
    struct item items[ITEMS_MAX_IN_RECORD];
    size_t count = take_items(&payload, items);

    *first = start;
    for (const struct item *item = items; item < items + count; item++) {
        last += item->step - (item->token == KPROF_TOKEN_BACK ? item->fields[0] : 0);
        if (item->token > KPROF_TOKEN_LOST && !events++)
            *first = last;
    }
    if (!count || last < from || *first >= until)
        return events;
    begin_record(writer, KPROF_RECORD_EVENTS);
    PUT(writer, cpu, start, thread);
    for (const struct item *item = items; item < items + count; item++) {
        PUT(writer, item->token);
        if (item->token > KPROF_TOKEN_LOST)
            PUT(writer, item->step);
        put_numbers(writer, item->fields, count_fields(item->token));
    }
    return events;
}

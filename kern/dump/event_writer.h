/* Turns a ring's events into the items of EVENTS records, or in a packet of PACKED_EVENTS. */
#ifndef KPROF_EVENT_WRITER_H
#define KPROF_EVENT_WRITER_H

#include "../stream/stream.h"
#include "ring_reader.h"

/* The longest run of items that one slot leads to, and the longest start of a record. */
#define KPROF_EVENT_BYTES_MAX (KPROF_WITH_STREAM ? 32 : 28)
#define KPROF_EVENTS_HEAD_BYTES_MAX \
    (KPROF_SMALL_BYTES_MAX + KPROF_NUMBER_BYTES_MAX + KPROF_OFFSET_BYTES_MAX)

#define KPROF_LEARNED_CODES (KPROF_PACKED_CODES - KPROF_PACKED_LEARNED)

/* Zero it, open its reader, and set `thread` to the reader's first. */
struct kprof_event_writer {
    struct kprof_ring_reader reader;
    kprof_u64 clock;
    kprof_u32 thread, reported; /* of the unfinished events */
    int has_events;

    /* Of the open record. */
    unsigned image, depth, top;
    kprof_u32 position, open[KPROF_OPEN_CALLS];
#if KPROF_WITH_STREAM
    unsigned learned;
    kprof_u32 fields[KPROF_LEARNED_CODES];
    kprof_u8 tokens[KPROF_LEARNED_CODES];
#endif
};

/* Returns how many events it wrote: some slots hold none. */
unsigned kprof_write_event(struct kprof_stream *stream, struct kprof_event_writer *writer,
                           const struct kprof_ring_event *event);

#endif

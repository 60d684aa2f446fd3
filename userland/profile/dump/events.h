/* Decodes one CPU's part of a trace, a few events at a time. */
#ifndef EVENTS_H
#define EVENTS_H

#include "dump.h"

enum event_kind {
    EVENT_ENTER, /* value: a link address in `image`, or 0 in NO_IMAGE */
    EVENT_EXIT,
    EVENT_SYSCALL, /* value: the kernel's number for it */
    EVENT_TRAP,
    EVENT_INTERRUPT,
    EVENT_LEAVE,
    EVENT_SWITCH, /* value: the thread */
    EVENT_THREAD_END,
    EVENT_MARK,  /* label and value */
    EVENT_START, /* value: its number */

    /* These have no time. Each is a break in the stream. */
    EVENT_RUNNING,  /* value: the thread that runs, which no switch has announced */
    EVENT_LOST,     /* value: how many */
    EVENT_MISSING,  /* a record, or more */
    EVENT_MALFORMED /* the rest of a record */
};

struct event {
    uint64_t time; /* cycles; it may go back */
    uint64_t value, label;
    uint32_t image;
    enum event_kind kind;
};

/* What the items of a record are relative to. */
struct event_context {
    uint64_t clock, position;
    uint64_t base, stride, last_position; /* from the image's positions to its addresses */
    uint32_t image;
    unsigned latest, open_count;
    uint64_t open[KPROF_OPEN_CALLS];
};

struct event_reader {
    const struct recording *recording;
    const struct extent *extents, *extents_end;
    struct dump_cursor cursor;
    struct fields fields;
    struct event_context context;
    uint64_t thread;
    bool follows_record; /* the clock and the thread are as the previous record left them */
};

/* The extents are all of one CPU's, in order, and must outlive the reader. */
void event_reader_init(struct event_reader *reader, const struct recording *recording,
                       const struct extent *extents, size_t count);
void event_reader_free(struct event_reader *reader);

/* Returns how many it stored; 0 at the end. There must be room for two. */
size_t read_events(struct event_reader *reader, struct event *events, size_t room);

#endif

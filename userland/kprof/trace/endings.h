/* Where each CPU's trace ends: what someone with a hung kernel looks at first. */
#ifndef ENDINGS_H
#define ENDINGS_H

#include "timeline.h"

/* An open call, or an event. */
struct ending_row {
    const char *what;
    uint64_t time;
    bool has_time;
    uint32_t function; /* or NO_FUNCTION */
    char *detail;      /* if there is no function; may be null */
};
typedef VECTOR(struct ending_row) ending_rows;

struct ending {
    uint32_t run, cpu, thread;
    ending_rows open_calls, last_events; /* outermost first; oldest first */
};

/* Zeroed at first. */
struct endings {
    VECTOR(struct ending) all;
    struct map indexes; /* by run and CPU */
};

/* The replay's listeners of the same names. */
void endings_stopped(struct endings *endings, const struct thread *thread);
void endings_last_event(struct endings *endings, struct timeline *timeline, uint32_t run,
                        uint32_t cpu, const struct event *event, const char *label);

/* Orders them by run and CPU, after the replay. */
void endings_finish(struct endings *endings);
void endings_free(struct endings *endings);

#endif

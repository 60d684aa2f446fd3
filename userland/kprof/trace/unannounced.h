/*
 * Entries that no call explains: handlers that no trap event announced, and new threads with an
 * old number. Whether such a call ever returns shows only later, so a first survey finds that out.
 */
#ifndef UNANNOUNCED_H
#define UNANNOUNCED_H

#include "timeline.h"

/* What to do before an entry, in this order. */
struct preamble {
    bool begins_thread;
    bool ends_doomed_trap;
    struct call_site trap; /* one to enter, unless its key is KEY_NONE */
    enum call_kind trap_kind;
    bool is_watched; /* the survey must learn whether the entered function returns */
};

/* `number` counts the replay's events. */
struct preamble explain_entry(struct timeline *timeline, struct thread *thread, uint32_t function,
                              uint64_t number);

/* In the first survey, for a watched call that is being closed without its exit. */
void note_unreturned(struct timeline *timeline, const struct thread *thread,
                     const struct call *call);

#endif

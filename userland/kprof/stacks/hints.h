/* Which of the words that a sample keeps beside its PC are callers that frame pointers miss. */
#ifndef HINTS_H
#define HINTS_H

#include "rulebook.h"

struct hinted_pc {
    struct rulebook *books; /* by image */
    bool has_back_chain;
    const struct frame *pc;
    const struct frame *hints[KPROF_FRAME_HINTS]; /* null where there is none */
};

struct chosen_hints {
    const struct frame *callers[KPROF_FRAME_HINTS]; /* innermost first */
    unsigned count;
    const struct frame *jumper;  /* null, or a place in the function that jumped to the PC's */
    enum chain chain;            /* as the last of them has it, or an earlier one has spoiled it */
    const struct frame *spoiler; /* that one, or null */
    bool has_stale_record;       /* so the first return address of the walk is none */
    bool is_exhausted;           /* the next one's place was read, and held no address of code */
};

struct chosen_hints choose_hints(const struct hinted_pc *at);

/* Null if that image's code cannot be followed. */
static inline struct rulebook *book_of(struct rulebook *books, const struct frame *frame)
{
    return frame->image != NO_IMAGE && can_follow(&books[frame->image]) ? &books[frame->image]
                                                                        : NULL;
}

static inline struct rule rule_of(struct rulebook *books, const struct frame *frame)
{
    return book_of(books, frame) ? rule_at(book_of(books, frame), frame->address)
                                 : (struct rule){0};
}

#endif

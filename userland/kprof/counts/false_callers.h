/* Finds the return addresses that no call left, so that no function is named as their caller. */
#ifndef FALSE_CALLERS_H
#define FALSE_CALLERS_H

#include "../base/map.h"
#include "../cpu/returns.h"

/*
 * Such arcs come to have an unknown origin, and the time that timing billed to their sites belongs
 * to no function. Returns null, or a note to free about a caller that stays in doubt.
 */
char *disown_false_calls(struct profile *profile, struct elf_image *const *elves);

struct frame_judge {
    const struct profile *profile;
    struct program *programs; /* by image */
    uint8_t *doubts;          /* by frame */
    struct map verdicts;
};

struct frame_judge frame_judge_open(const struct profile *profile, struct elf_image *const *elves);
void frame_judge_close(struct frame_judge *judge);

/* For a return address or a hint, under which `callee` is shown. */
bool is_false_frame(struct frame_judge *judge, const struct frame *frame,
                    const struct frame *callee, bool is_outermost);

#endif

/*
 * Turns a sample's frames into the functions that truly called each other. It adds those that the
 * walk passed over, drops those that are no callers, and marks what the code cannot decide.
 */
#ifndef CALLERS_H
#define CALLERS_H

#include "../model/resolver.h"
#include "../stacks/rulebook.h"
#include "false_callers.h"

struct caller_finder {
    struct analysis *analysis;
    struct frame_judge judge;
    struct rulebook *books; /* by image */
    struct map flaw_places;
};

struct caller_finder caller_finder_open(struct analysis *analysis);
void caller_finder_close(struct caller_finder *finder);

/* Adds the steps of a sample that has a stack, and counts its flaws. */
void add_callers(struct caller_finder *finder, struct weights *weights,
                 const struct sample *sample);

#endif

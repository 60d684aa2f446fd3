/* Which functions of two analyses are the same function of the source. */
#ifndef MATCHING_H
#define MATCHING_H

#include "analysis.h"

/*
 * Gives each function a match_name, which is equal for those that must be summed and compared: a
 * function with its clones and parts, in both builds. Notes in `new` say what cannot be told apart.
 */
void match_functions(struct analysis *old, struct analysis *new);

#endif

/* Keeps a sum of profiles as small as what is distinct in it. */
#ifndef COMBINE_H
#define COMBINE_H

#include "../../profile/profile.h"

/* Makes one of all equal processes, frames, samples, arcs, blocks and counters. No sum changes. */
void combine_equals(struct profile *profile);

#endif

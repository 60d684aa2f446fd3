/* A profile may hold counts and traces together. They measure different things, so one is shown. */
#ifndef PARTS_H
#define PARTS_H

#include "../../profile/profile.h"

enum part {
    PART_COUNTS, /* samples or self times, and arcs */
    PART_TRACE,
    PARTS
};

/*
 * Drops the other part. PARTS keeps the trace if there is one. Unless `note` is null, *note may be
 * set to a sentence, to free, on what was dropped. Returns false, after saying why, if only the
 * other part is there.
 */
bool keep_part(struct profile *profile, enum part part, char **note);

#endif

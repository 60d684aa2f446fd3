/* Copies a foreign arena into this program's layout, for the core's own dump code to read. */
#ifndef COPY_H
#define COPY_H

#include "foreign.h"

/* The header must be usable. Returns an arena to free, or null if the tables are damaged. */
struct kprof_arena *copy_arena(const struct foreign *foreign, kprof_u32 *sample_slots_used,
                               kprof_u32 *arc_slots_used);

#endif

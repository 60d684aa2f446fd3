/* The core trusts its arena, so a copy is checked before the core's code sees it. */
#ifndef SOUNDNESS_H
#define SOUNDNESS_H

#include <stdbool.h>

#include "../../kern/arena/arena.h"

/* Whether each value that serves as an index, a length or a shift is in range. */
bool is_sound(struct kprof_arena *copy);

#endif

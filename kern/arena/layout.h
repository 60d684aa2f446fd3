/* Divides the caller's memory among the tables. */
#ifndef KPROF_ARENA_LAYOUT_H
#define KPROF_ARENA_LAYOUT_H

#include "root.h"

/* Fills in the sizes and offsets of an arena that is to live at config->arena. */
int kprof_lay_out(struct kprof_arena *arena, const struct kprof_config *config);

#if KPROF_EXPLAINS
/* After KPROF_ESMALL. Leaves the answer for kprof_print. */
void kprof_find_size_needed(const struct kprof_config *config);
#else
KPROF_INLINE void kprof_find_size_needed(KPROF_UNUSED const struct kprof_config *config)
{
}
#endif

#endif

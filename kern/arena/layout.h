/* Divides the caller's memory among the tables. */
#ifndef KPROF_ARENA_LAYOUT_H
#define KPROF_ARENA_LAYOUT_H

#include "../../include/kprof/kprof.h"
#include "arena.h"

/* Fills in the sizes and offsets of an arena that is to live at config->arena. */
int kprof_lay_out(struct kprof_arena *arena, const struct kprof_config *config);

#endif

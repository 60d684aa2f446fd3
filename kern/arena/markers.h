/* The markers: addresses that stand for user mode, traps, interrupts and the like. */
#ifndef KPROF_ARENA_MARKERS_H
#define KPROF_ARENA_MARKERS_H

#include "../../include/kprof/kprof.h"
#include "arena.h"

int kprof_markers_init(struct kprof_arena *arena, const struct kprof_config *config);

/* Anywhere. The kind of entry stub that pc lies in, or KPROF_FROM_SITE for other code. */
enum kprof_origin kprof_stub_origin(const struct kprof_arena *arena, uintfptr_t pc);

#endif

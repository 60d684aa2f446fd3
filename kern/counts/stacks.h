/* How a sample's stack is taken and stored. Private to this folder. */
#ifndef KPROF_STACKS_H
#define KPROF_STACKS_H

#include "../arena/root.h"

/* Innermost first. Kinds are those of enum kprof_frame. */
struct kprof_walk {
    unsigned count;
    int is_cut;
    kprof_u8 kinds[KPROF_STACK_DEPTH];
    uintfptr_t addresses[KPROF_STACK_DEPTH];
};

/* With neither, a user PC is a bare number, and better counted as plain user time. */
KPROF_INLINE int kprof_sees_user(const struct kprof_process *process)
{
    return process || kprof_core.peek_user;
}

/* walk.c. Anywhere. */
void kprof_walk_stack(struct kprof_walk *walk, struct kprof_arena *arena,
                      const struct kprof_tick *tick);

/* stacks.c. Anywhere. Returns 0 if the table is full. */
int kprof_count_stack(struct kprof_arena *arena, unsigned cpu, const struct kprof_tick *tick,
                      kprof_u32 ticks);

#endif

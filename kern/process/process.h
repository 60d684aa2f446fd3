/* The processes and programs that stacks name. */
#ifndef KPROF_PROCESS_LAYER_H
#define KPROF_PROCESS_LAYER_H

#include "maps.h"

#define KPROF_NO_SLOT 0xffffu

#if KPROF_HAS_PROCESSES
/* Whether a slot that a process has cached is of this epoch. */
KPROF_INLINE int kprof_is_current(const struct kprof_arena *arena, kprof_u32 cached)
{
    return cached - KPROF_PEEK(&arena->epoch) < KPROF_EPOCH_STEP;
}

KPROF_INLINE unsigned kprof_number_of_slot(unsigned slot)
{
    return slot == KPROF_NO_SLOT ? KPROF_PROCESS_OTHER : KPROF_PROCESS_FIRST + slot;
}

unsigned kprof_add_process(struct kprof_arena *arena, struct kprof_process *process);

/*
 * Anywhere. Finds or takes a slot in the arena for the process, which may be null. Gives its number
 * in the dump: KPROF_PROCESS_OTHER if there is no room, and KPROF_PROCESS_NONE during an exec.
 */
KPROF_INLINE unsigned kprof_process_number(struct kprof_arena *arena, struct kprof_process *process)
{
    kprof_u32 cached;

    if (!process)
        return KPROF_PROCESS_NONE;
    cached = KPROF_ACQUIRE(&process->cached_slot);
    return kprof_is_current(arena, cached) ? kprof_number_of_slot(cached % KPROF_EPOCH_STEP)
                                           : kprof_add_process(arena, process);
}

/* Anywhere. Likewise for the image that a hit lies in. Gives its slot, or KPROF_NO_SLOT. */
unsigned kprof_program_slot(struct kprof_arena *arena, struct kprof_process *process,
                            const struct kprof_map_hit *hit);

/* Only while no sample is in flight. */
void kprof_processes_reset(struct kprof_arena *arena);
#else
KPROF_INLINE void kprof_processes_reset(KPROF_UNUSED struct kprof_arena *arena)
{
}
#endif

#endif

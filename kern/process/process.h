/* The processes and programs that stacks name. */
#ifndef KPROF_PROCESS_LAYER_H
#define KPROF_PROCESS_LAYER_H

#include "maps.h"

#define KPROF_NO_SLOT 0xffffu

#if KPROF_HAS_PROCESSES
/*
 * Anywhere. Finds or takes a slot in the arena for the process, which may be null. Gives its number
 * in the dump: KPROF_PROCESS_OTHER if there is no room, and KPROF_PROCESS_NONE during an exec.
 */
unsigned kprof_process_number(struct kprof_arena *arena, struct kprof_process *process);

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

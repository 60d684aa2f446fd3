/* The processes and programs that stacks name. */
#ifndef KPROF_PROCESS_LAYER_H
#define KPROF_PROCESS_LAYER_H

#include "../arena/root.h"

/* Anywhere. The last two find or take a slot in the arena, or give KPROF_NO_SLOT. */
#define KPROF_NO_SLOT 0xffffu
struct kprof_map *kprof_find_map(struct kprof_process *process, uintfptr_t pc);
unsigned kprof_process_slot(struct kprof_arena *arena, struct kprof_process *process);
unsigned kprof_program_slot(struct kprof_arena *arena, struct kprof_map *map);

#if KPROF_HAS_PROCESSES
/* Only while no sample is in flight. */
void kprof_processes_reset(struct kprof_arena *arena);
#else
KPROF_INLINE void kprof_processes_reset(KPROF_UNUSED struct kprof_arena *arena)
{
}
#endif

#endif

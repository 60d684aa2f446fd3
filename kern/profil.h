/* Shared by profil.c and addupc.c. */
#ifndef KPROF_PROFIL_LOCK_H
#define KPROF_PROFIL_LOCK_H

#include "core.h"

/* Guards the buffer and its description. Never waits: returns 0 if another thread has it. */
KPROF_INLINE int kprof_process_lock(struct kprof_process *process)
{
    return __atomic_exchange_n(&process->busy, 1, __ATOMIC_ACQUIRE) == 0;
}

KPROF_INLINE void kprof_process_unlock(struct kprof_process *process)
{
    KPROF_PUBLISH(&process->busy, 0);
}

/* Under that lock. Empties the queue into the buffer, or into nothing if the scale is 0. */
void kprof_apply_queue(struct kprof_process *process);

#endif

/* What the parts of profil(2) share. */
#ifndef KPROF_PROCESS_PROFIL_H
#define KPROF_PROCESS_PROFIL_H

#include "../arena/root.h"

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

/* startprofclock for the child of a profiled parent. It never waits. */
int kprof_inherit_clock(struct kprof_process *child, const struct kprof_process *parent);

#if KPROF_WITH_PROFIL
/* At a fork, and at an exec or exit. */
void kprof_profil_inherit(struct kprof_process *child, const struct kprof_process *parent);
void kprof_profil_end(struct kprof_process *process);
#else
KPROF_INLINE void kprof_profil_inherit(KPROF_UNUSED struct kprof_process *child,
                                       KPROF_UNUSED const struct kprof_process *parent)
{
}

KPROF_INLINE void kprof_profil_end(KPROF_UNUSED struct kprof_process *process)
{
}
#endif

#endif

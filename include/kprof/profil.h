/* profil(2): a histogram of one process's user PCs, kept in its own memory. */
#ifndef KPROF_PROFIL_H
#define KPROF_PROFIL_H

#include "process.h"

KPROF_BEGIN_DECLS

#define KPROF_SCALE_MAX 0x10000u /* one counter for every two bytes of text */

/*
 * Thread, of that process. Serves the system call; needs copy_in and copy_out. Gives
 * KPROF_EINVAL, KPROF_EFAULT, KPROF_ECLOCK, or KPROF_EBUSY while another of its threads is in
 * here or in addupc_task, or while any thread is held up in set_clock. Once it has returned 0, the
 * old buffer is never written again.
 */
int kprof_profil(struct kprof_process *process, uintfptr_t buffer, kprof_size bytes,
                 uintfptr_t offset, unsigned scale);

/* Thread, of that process. Copies a struct kprof_profil_status to it. */
int kprof_profil_query(struct kprof_process *process, uintfptr_t to);

/* Anywhere. Queues ticks of the profiling clock, and touches no user memory. */
void addupc_intr(struct kprof_process *process, uintfptr_t pc, unsigned ticks);

/*
 * Thread, of that process, on its way back to user mode; it may fault. Applies the queue, and
 * then `ticks` more at pc, which is 0 for a kernel that passes every tick to kprof_sample.
 */
void addupc_task(struct kprof_process *process, uintfptr_t pc, unsigned ticks);

/* Anywhere. Whether addupc_task may have work to do. */
static inline KPROF_UNTRACED int kprof_process_is_profiled(const struct kprof_process *process)
{
#if KPROF_WITH_PROFIL
#if __GCC_ATOMIC_INT_LOCK_FREE == 2
    return __atomic_load_n(&process->status.active, __ATOMIC_RELAXED) != 0;
#else
    return *(const volatile kprof_u32 *)&process->status.active != 0;
#endif
#else
    return *(const volatile kprof_u32 *)&process->status.active != 0; /* the CPU may lack atomics */
#endif
}

/*
 * Thread. Make the process a user of the profiling clock, or no longer one; repeating either does
 * nothing. kprof_profil calls them. The first gives KPROF_ECLOCK or KPROF_EBUSY as that does.
 */
int startprofclock(struct kprof_process *process);
void stopprofclock(struct kprof_process *process);

KPROF_END_DECLS

#endif

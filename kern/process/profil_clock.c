/* A process's use of the profiling clock. */
#include "../clock/clock.h"

#if KPROF_WITH_PROFIL

int startprofclock(struct kprof_process *process)
{
    kprof_u32 inactive = 0;
    int error;

    if (!KPROF_ACQUIRE(&kprof_core.arena))
        return KPROF_ENOINIT;
    if (kprof_process_is_profiled(process))
        return 0;
    error = kprof_clock_adjust(1);
    /* Only a running clock tells its true rate. */
    if (!error && process->status.rate_hz == 0)
        process->status.rate_hz = KPROF_PEEK(&kprof_core.arena->rate_hz);
    if (error || !KPROF_SWAP_IF(&process->status.active, &inactive, 1))
        kprof_clock_adjust(-1);
    return error;
}

void stopprofclock(struct kprof_process *process)
{
    if (__atomic_exchange_n(&process->status.active, 0, __ATOMIC_SEQ_CST))
        kprof_clock_adjust(-1);
}

#endif

/* A process's use of the profiling clock. */
#include "../clock/clock.h"
#include "profil.h"

#if KPROF_WITH_PROFIL

/* The process has been added to the clock's users, with that outcome. */
static int activate_process(struct kprof_process *process, int error)
{
    kprof_u32 unset = 0, inactive = 0;

    /* Only a running clock tells its true rate. */
    if (!error)
        KPROF_SWAP_IF(&process->status.rate_hz, &unset, KPROF_PEEK(&kprof_core.arena->rate_hz));
    if (error || !KPROF_SWAP_IF(&process->status.active, &inactive, 1))
        kprof_clock_adjust(-1);
    return error;
}

int startprofclock(struct kprof_process *process)
{
    if (!KPROF_ACQUIRE(&kprof_core.arena))
        return KPROF_ENOINIT;
    if (kprof_process_is_profiled(process))
        return 0;
    return activate_process(process, kprof_clock_adjust(1));
}

int kprof_inherit_clock(struct kprof_process *child, const struct kprof_process *parent)
{
    int error = kprof_clock_request(1);

    /* While the parent is a user, the clock can only be changing its rate. */
    if (error == KPROF_EBUSY && kprof_process_is_profiled(parent))
        error = 0;
    return activate_process(child, error);
}

void stopprofclock(struct kprof_process *process)
{
    if (__atomic_exchange_n(&process->status.active, 0, __ATOMIC_SEQ_CST))
        kprof_clock_adjust(-1);
}

#endif

/* The profil system call, and what becomes of its buffer at fork, exec and exit. */
#include "profil.h"

#if KPROF_WITH_PROFIL

static int is_in_user_space(uintfptr_t buffer, kprof_size bytes)
{
    const struct kprof_arena *arena = kprof_core.arena;
    uintfptr_t end = buffer + bytes;
    kprof_u8 byte;

    if (end < buffer)
        return 0;
    if (arena->user_end)
        return buffer >= arena->user_start && end <= arena->user_end;
    /* The port gave no range, so its copy_in has to be the judge. */
    return bytes == 0 ||
           (!kprof_core.copy_in(&byte, buffer, 1) && !kprof_core.copy_in(&byte, end - 1, 1));
}

int kprof_profil(struct kprof_process *process, uintfptr_t buffer, kprof_size bytes,
                 uintfptr_t offset, unsigned scale)
{
    int error = kprof_can_copy();

    if (error)
        return error;
    if (scale > KPROF_SCALE_MAX)
        return KPROF_EINVAL;
    if (scale && !is_in_user_space(buffer, bytes))
        return KPROF_EFAULT;
    if (!kprof_process_lock(process))
        return KPROF_EBUSY;

    if (scale == 0)
        stopprofclock(process);
    /* The ticks so far belong to the old buffer. */
    kprof_apply_queue(process);
    KPROF_POKE(&process->changes, process->changes + 1);
    KPROF_FENCE();
    if (scale)
        error = startprofclock(process);
    KPROF_POKE(&process->buffer, buffer);
    KPROF_POKE(&process->bytes, bytes);
    KPROF_POKE(&process->offset, offset);
    KPROF_POKE(&process->scale, error ? 0 : scale);
    KPROF_PUBLISH(&process->changes, process->changes + 1);
    kprof_process_unlock(process);
    return error;
}

int kprof_profil_query(struct kprof_process *process, uintfptr_t to)
{
    struct kprof_profil_status status;
    int error = kprof_can_copy();

    if (error)
        return error;
    /* copy_out may go byte by byte, and would tear a count that a tick raises meanwhile. */
    kprof_zero(&status, sizeof status);
    status.rate_hz = KPROF_PEEK(&process->status.rate_hz);
    status.active = KPROF_PEEK(&process->status.active);
    status.faults = KPROF_PEEK(&process->status.faults);
    status.overflowed_ticks = KPROF_PEEK(&process->status.overflowed_ticks);
    status.outside_ticks = KPROF_PEEK(&process->status.outside_ticks);
    if (to > (uintfptr_t)-1 - sizeof status || kprof_core.copy_out(to, &status, sizeof status))
        return KPROF_EFAULT;
    return 0;
}

void kprof_profil_inherit(struct kprof_process *child, const struct kprof_process *parent)
{
    kprof_u32 changes = KPROF_ACQUIRE(&parent->changes);

    child->status.rate_hz = KPROF_PEEK(&parent->status.rate_hz);
    if (!kprof_process_is_profiled(parent))
        return;
    child->buffer = KPROF_PEEK(&parent->buffer);
    child->bytes = KPROF_PEEK(&parent->bytes);
    child->offset = KPROF_PEEK(&parent->offset);
    child->scale = KPROF_PEEK(&parent->scale);
    KPROF_FENCE();
    /* Another thread is in profil, so this may be one buffer's address with the other's length. */
    child->status.faults = changes % 2 || changes != KPROF_PEEK(&parent->changes);
    if (child->status.faults || kprof_inherit_clock(child, parent) != 0)
        child->scale = 0;
}

void kprof_profil_end(struct kprof_process *process)
{
    stopprofclock(process);
    /* Samples go on reading `active`, which is zero by now. */
    KPROF_POKE(&process->status.rate_hz, 0);
    kprof_zero(&process->status.faults,
               __builtin_offsetof(struct kprof_process, id) -
                   __builtin_offsetof(struct kprof_process, status.faults));
}

#endif

/* kprof_dump and kprof_print: the dump of the running kernel, as bytes or as text. */
#include "../clock/cycles.h"
#include "../dump/dump.h"
#include "../gcov/gcov.h"
#include "../stream/text.h"
#include "control.h"

KPROF_INLINE int is_tracing(void)
{
    return KPROF_WITH_TRACE && kprof_core.arena->mode & KPROF_TRACE;
}

/* A trace pauses, or the callback's own events would overwrite those that it is to write. */
KPROF_INLINE void begin_dump(void)
{
    if (is_tracing())
        kprof_open_gates(kprof_core.arena->mode & ~KPROF_TRACE);
    kprof_duration_update(kprof_core.arena, 0);
}

KPROF_INLINE int end_dump(int error)
{
    if (is_tracing()) {
        KPROF_ADD(&kprof_core.arena->trace_pauses, !KPROF_PEEK(&kprof_core.arena->frozen));
        kprof_open_gates(kprof_core.arena->mode);
    }
    return kprof_unlock(error);
}

int kprof_dump(kprof_write_fn *write, void *context)
{
    int error = write ? kprof_lock() : KPROF_EINVAL;

    if (error)
        return error;
    begin_dump();
    return end_dump(kprof_dump_arena(kprof_core.arena, KPROF_DUMP_COPY, write, context));
}

#if KPROF_WITH_CONTROL
int kprof_dump_and_reset(kprof_write_fn *write, void *context)
{
    int error = write ? kprof_lock() : KPROF_EINVAL;

    if (error)
        return error;
    begin_dump();
    kprof_mark_reset();
    error = kprof_dump_arena(kprof_core.arena, KPROF_DUMP_TAKE, write, context);
    if (!error) {
        kprof_values_pause();
        kprof_reset_records(kprof_core.arena, 0);
    }
    kprof_mark_reset();
    return end_dump(error);
}
#endif

int kprof_print(kprof_put_fn *put)
{
    struct kprof_text text;
    int error = put ? kprof_lock() : KPROF_EINVAL;

    kprof_explain(put);
    /* After a panic, whoever holds the lock may never let go. */
    if (error && error != KPROF_EBUSY)
        return error;
    if (!error)
        begin_dump();
    else if (is_tracing())
        kprof_freeze();
    kprof_text_open(&text, put);
    kprof_dump_arena(kprof_core.arena, error ? KPROF_DUMP_UNLOCKED : KPROF_DUMP_COPY,
                     kprof_text_write, &text);
    kprof_text_close(&text);
    return error ? 0 : end_dump(0);
}

/* kprof_dump and kprof_print: the dump of the running kernel, as bytes or as text. */
#include "../dump/dump.h"
#include "../stream/text.h"
#include "control.h"

/* The callback's own events would overwrite those that it is to write. */
KPROF_INLINE void pause_trace(unsigned paused)
{
    if (KPROF_WITH_TRACE && kprof_core.arena->mode & KPROF_TRACE)
        kprof_open_gates(kprof_core.arena->mode & ~paused);
}

int kprof_dump(kprof_write_fn *write, void *context)
{
    int error = write ? kprof_lock() : KPROF_EINVAL;

    if (error)
        return error;
    pause_trace(KPROF_TRACE);
    error = kprof_dump_arena(kprof_core.arena, 1, write, context);
    pause_trace(0);
    return kprof_unlock(error);
}

#if KPROF_EXPLAINS
int kprof_explain(kprof_put_fn *put)
{
    int is_ready = KPROF_PEEK(&kprof_core.arena) != 0, error = KPROF_PEEK(&kprof_core.failure);

    if (is_ready && !error)
        return 0;
    kprof_put_text(put, is_ready ? "kprof: kprof_start failed: "
                        : error  ? "kprof: kprof_init failed: "
                                 : "kprof: ");
    error = error ? error : KPROF_ENOINIT;
    kprof_put_text(put, kprof_strerror(error));
    kprof_put_text(put, "\n");
    return error;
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
        pause_trace(KPROF_TRACE);
    else if (KPROF_WITH_TRACE && kprof_core.arena->mode & KPROF_TRACE)
        kprof_freeze();
    kprof_text_open(&text, put);
    kprof_dump_arena(kprof_core.arena, !error, kprof_text_write, &text);
    kprof_text_close(&text);
    if (error)
        return 0;
    pause_trace(0);
    return kprof_unlock(0);
}

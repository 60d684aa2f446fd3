/*
 * Reads every table, as the records of a dump or as totals. The host runs this too, on an arena
 * that it has copied out of a memory image.
 */
#ifndef KPROF_DUMP_LAYER_H
#define KPROF_DUMP_LAYER_H

#include "../stream/stream.h"

enum kprof_dump_kind {
    KPROF_DUMP_UNLOCKED, /* a copy, during another control call */
    KPROF_DUMP_COPY,
    KPROF_DUMP_TAKE /* the tables' counts are zeroed as they are written */
};

/* dump.c. Returns 0 or KPROF_EWRITE. */
int kprof_dump_arena(struct kprof_arena *arena, enum kprof_dump_kind kind, kprof_write_fn *write,
                     void *context);

#if KPROF_HAS_NAMES
/* dump_names.c. All names, if `only` is 0. Each kind of record brings the names that it needs. */
void kprof_dump_names(struct kprof_stream *stream, struct kprof_arena *arena,
                      const struct kprof_array *names, unsigned kind, kprof_u32 only);
void kprof_dump_threads(struct kprof_stream *stream, struct kprof_arena *arena);
#else
KPROF_INLINE void kprof_dump_names(KPROF_UNUSED struct kprof_stream *stream,
                                   KPROF_UNUSED struct kprof_arena *arena,
                                   KPROF_UNUSED const struct kprof_array *names,
                                   KPROF_UNUSED unsigned kind, KPROF_UNUSED kprof_u32 only)
{
}

KPROF_INLINE void kprof_dump_threads(KPROF_UNUSED struct kprof_stream *stream,
                                     KPROF_UNUSED struct kprof_arena *arena)
{
}
#endif

#if KPROF_WITH_STACKS
void kprof_dump_stacks(struct kprof_stream *stream, struct kprof_arena *arena);
#else
KPROF_INLINE void kprof_dump_stacks(KPROF_UNUSED struct kprof_stream *stream,
                                    KPROF_UNUSED struct kprof_arena *arena)
{
}
#endif

#if KPROF_WITH_MEASURES
void kprof_dump_measures(struct kprof_stream *stream, struct kprof_arena *arena);
#else
#define kprof_dump_measures(stream, arena) ((void)0)
#endif

#if KPROF_WITH_TRACE
void kprof_dump_trace(struct kprof_stream *stream, struct kprof_arena *arena);

/* Adds the losses that only reading each event shows. Nothing may be recording events. */
void kprof_search_rings(struct kprof_arena *arena, struct kprof_status *status);
#else
KPROF_INLINE void kprof_search_rings(KPROF_UNUSED struct kprof_arena *arena,
                                     KPROF_UNUSED struct kprof_status *status)
{
}

KPROF_INLINE void kprof_dump_trace(KPROF_UNUSED struct kprof_stream *stream,
                                   KPROF_UNUSED struct kprof_arena *arena)
{
}
#endif

/* status.c. Under the lock, and only with KPROF_HAS_TALLY. */
void kprof_tally(struct kprof_arena *arena, struct kprof_status *status);

/* status.c. kprof_get_status, with a choice to search the rings, which takes long. */
int kprof_read_status(struct kprof_status *status, int searches);

static inline KPROF_UNUSED int kprof_has_samples(struct kprof_arena *arena)
{
    struct kprof_status status;
    kprof_u64 ticks;

    kprof_tally(arena, &status);
    ticks = status.exact_ticks | status.coarse_ticks;
    for (unsigned counter = 0; counter < KPROF_TICK_COUNTERS; counter++)
        ticks |= status.counters[counter];
    return ticks != 0;
}

#endif

/*
 * Reads every table, as the records of a dump or as totals. The host runs this too, on an arena
 * that it has copied out of a memory image.
 */
#ifndef KPROF_DUMP_LAYER_H
#define KPROF_DUMP_LAYER_H

#include "../counts/counts.h"
#include "../stream/stream.h"

enum kprof_dump_kind {
    KPROF_DUMP_UNLOCKED, /* a copy, during another control call */
    KPROF_DUMP_COPY,
    KPROF_DUMP_TAKE /* the tables' counts are zeroed as they are written */
};

/* dump.c. Returns 0 or KPROF_EWRITE. */
int kprof_dump_arena(struct kprof_arena *arena, enum kprof_dump_kind kind, kprof_write_fn *write,
                     void *context);

KPROF_INLINE kprof_u16 kprof_run_flags(const struct kprof_arena *arena)
{
    return (kprof_u16)(KPROF_PEEK(&arena->modes_run) | KPROF_PEEK(&arena->frozen) |
                       KPROF_PEEK(&arena->clock_flags) |
                       (KPROF_WITH_CPUS ? KPROF_PEEK(&arena->cpu_flags) : 0));
}

/* Where a stack ends and whose it is. The node is one that can count. */
KPROF_INLINE void kprof_dump_frame_and_thread(struct kprof_stream *stream,
                                              const struct kprof_tree *tree, kprof_u32 number)
{
    kprof_u32 link = KPROF_ACQUIRE(&tree->nodes[number - 1].link);

    if (KPROF_LINK_KIND(link) == KPROF_FRAME_COUNT) {
        kprof_stream_word(stream, KPROF_LINK_PARENT(link));
        kprof_stream_number(stream, tree->nodes[number - 1].value);
        return;
    }
    kprof_stream_word(stream, number);
    while (KPROF_LINK_KIND(link) != KPROF_FRAME_THREAD && (number = KPROF_LINK_PARENT(link)))
        link = KPROF_PEEK(&tree->nodes[number - 1].link);
    kprof_stream_word(stream, number);
}

/* What an item of STACKS need not repeat: the image of each kind of frame, and a count's thread. */
enum {
    KPROF_KERNEL_CONTEXT,
    KPROF_USER_CONTEXT,
    KPROF_COUNT_CONTEXT,
    KPROF_CONTEXTS
};

/* A token, a distance, a context and a value. */
#define KPROF_NODE_BYTES_MAX (1 + 3 + 3 + KPROF_NUMBER_BYTES_MAX)

/* A measure, a frame, two numbers for a thread or a place, a key, and the three totals. */
#define KPROF_BILLS_BYTES_MAX \
    (2 * KPROF_SMALL_BYTES_MAX + 2 * KPROF_OFFSET_BYTES_MAX + 4 * KPROF_NUMBER_BYTES_MAX)

#if KPROF_WITH_STREAM
struct kprof_bill_slot;

/* The parts of a dump that a stream sends too. Each writes one item, or one thing's records. */
void kprof_dump_system(struct kprof_stream *stream, struct kprof_arena *arena);
void kprof_dump_kernel_image(struct kprof_stream *stream, struct kprof_arena *arena,
                             unsigned index);
kprof_visit_fn kprof_dump_entry;
void kprof_dump_coarse_bin(struct kprof_stream *stream, struct kprof_arena *arena, unsigned cpu,
                           unsigned index, kprof_u32 bin, kprof_u64 ticks);
void kprof_dump_name(struct kprof_stream *stream, const struct kprof_name *name, unsigned kind,
                     kprof_u32 only);
void kprof_dump_first_node(struct kprof_stream *stream, unsigned cpu, kprof_u32 number,
                           kprof_u32 *contexts);
void kprof_dump_node(struct kprof_stream *stream, struct kprof_arena *arena,
                     struct kprof_tree *tree, kprof_u32 number, kprof_u32 *contexts);
void kprof_dump_program(struct kprof_stream *stream, struct kprof_arena *arena, unsigned index);
void kprof_dump_process(struct kprof_stream *stream, struct kprof_arena *arena, unsigned index);
void kprof_dump_measure(struct kprof_stream *stream, struct kprof_arena *arena, unsigned measure);

/* An item of BILLS but for its totals. */
void kprof_dump_bill_key(struct kprof_stream *stream, struct kprof_arena *arena, unsigned cpu,
                         const struct kprof_bill_slot *slot, kprof_u32 link, kprof_u32 where);

/* An item of HISTOGRAM but for its count. */
void kprof_dump_bucket(struct kprof_stream *stream, const struct kprof_arena *arena,
                       unsigned measure, kprof_u32 bucket);
#endif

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

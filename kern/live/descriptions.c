/* What counts refer to: frames, images, processes, measures and names. */
#include "live.h"

#if KPROF_WITH_STREAM

/* Frames are repeated in runs, which can share a record. */
#define FRAMES_IN_A_RUN 16

/* An image with all its markers; any other thing fits in one record. */
#define IMAGE_BYTES_MAX 220

#if KPROF_WITH_STACKS
KPROF_UNTRACED enum kprof_progress kprof_send_frames(struct kprof_live_state *live,
                                                     const struct kprof_series *series)
{
    struct kprof_tree *tree = (void *)series->first;
    kprof_u32 *described = (void *)series->notes, contexts[KPROF_CONTEXTS];
    kprof_u32 used = KPROF_ACQUIRE(&tree->used), next_in_record = ~0u;

    for (; live->index < used; live->index++) {
        kprof_u32 index = live->index;

        if (--live->budget < 0)
            return KPROF_WALK_TIRED;
        if (index < *described &&
            !kprof_repeats(live, index / FRAMES_IN_A_RUN, KPROF_REPEAT_ROUNDS))
            continue;
        if (!KPROF_ACQUIRE(&tree->nodes[index].link))
            continue;
        if (!kprof_packet_has_room(live, KPROF_OFFSET_BYTES_MAX + KPROF_NODE_BYTES_MAX))
            return KPROF_WALK_FULL;
        if (index != next_in_record || !kprof_stream_has_room(&live->stream, KPROF_NODE_BYTES_MAX))
            kprof_dump_first_node(&live->stream, live->table, index + 1, contexts);
        kprof_dump_node(&live->stream, live->arena, tree, index + 1, contexts);
        next_in_record = index + 1;
        *described += *described == index;
    }
    return KPROF_WALK_DONE;
}
#endif

/* It is 0 for an item of zeros, as a new note is. A change in any one word changes it. */
KPROF_INLINE kprof_u32 hash_of_item(const char *item, kprof_u32 bytes)
{
    typedef kprof_u32 __attribute__((__may_alias__)) any_word;
    kprof_u32 hash = 0;

    for (const any_word *word = (const void *)item; bytes; bytes -= 4) {
        hash = (hash + KPROF_ACQUIRE(word++)) * KPROF_GOLDEN;
        hash ^= hash >> 15;
    }
    return hash;
}

KPROF_INLINE void describe_item(struct kprof_live_state *live, const void *item)
{
    struct kprof_stream *stream = &live->stream;
    unsigned kind = live->kind;

    if (kind == KPROF_SERIES_IMAGES)
        kprof_dump_kernel_image(stream, live->arena, live->index);
    else if (KPROF_WITH_STACKS && kind == KPROF_SERIES_PROGRAMS)
        kprof_dump_program(stream, live->arena, live->index);
    else if (KPROF_WITH_STACKS && kind == KPROF_SERIES_PROCESSES)
        kprof_dump_process(stream, live->arena, live->index);
    else if (KPROF_WITH_MEASURES && kind == KPROF_SERIES_MEASURES)
        kprof_dump_measure(stream, live->arena, live->index + 1);
    else if (KPROF_HAS_NAMES)
        kprof_dump_name(stream, item,
                        kind == KPROF_SERIES_THREADS  ? KPROF_RECORD_THREAD
                        : kind == KPROF_SERIES_LABELS ? KPROF_RECORD_LABEL
                                                      : KPROF_RECORD_KEY_NAME,
                        0);
}

KPROF_UNTRACED enum kprof_progress kprof_send_descriptions(struct kprof_live_state *live,
                                                           const struct kprof_series *series)
{
    int are_images = live->kind == KPROF_SERIES_IMAGES;

    for (; live->index < series->items; live->index++) {
        const char *item = series->first + (kprof_size)live->index * series->stride;
        kprof_u32 *note = (kprof_u32 *)(void *)series->notes + live->index, hash;

        if ((live->budget -= (int)(series->stride / 4)) < 0)
            return KPROF_WALK_TIRED;
        hash = hash_of_item(item, series->stride);
        /* Nothing can be read without the kernel's image, so that comes more often. */
        if (!hash ||
            (hash == *note && !kprof_repeats(live, live->index,
                                             are_images && !live->index ? KPROF_SYSTEM_ROUNDS
                                                                        : KPROF_REPEAT_ROUNDS)))
            continue;
        if (!kprof_packet_has_room(live, are_images ? IMAGE_BYTES_MAX
                                         : series->stride == sizeof(struct kprof_name)
                                             ? series->stride
                                             : KPROF_PAYLOAD_MAX))
            return KPROF_WALK_FULL;
        describe_item(live, item);
        *note = hash;
    }
    return KPROF_WALK_DONE;
}

#endif

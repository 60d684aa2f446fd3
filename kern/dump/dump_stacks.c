/* The records of call stacks. Each kind is read after the one that names it, so none dangles. */
#include "dump.h"

#if KPROF_WITH_STACKS

KPROF_INLINE int is_thread_node(const struct kprof_tree *tree, kprof_u32 number)
{
    return number &&
           KPROF_LINK_KIND(KPROF_PEEK(&tree->nodes[number - 1].link)) == KPROF_FRAME_THREAD;
}

/* In a dump, a thread is no frame's parent. */
KPROF_INLINE kprof_u32 dumped_parent(const struct kprof_tree *tree, kprof_u32 link)
{
    return KPROF_READS_SMALL_STACKS && KPROF_LINK_KIND(link) != KPROF_FRAME_THREAD &&
                   is_thread_node(tree, KPROF_LINK_PARENT(link))
               ? 0
               : KPROF_LINK_PARENT(link);
}

/* Begins a record, whose first item is to have that number. */
KPROF_PART void kprof_dump_first_node(struct kprof_stream *stream, unsigned cpu, kprof_u32 number,
                                      kprof_u32 *contexts)
{
    kprof_stream_record(stream, KPROF_RECORD_STACKS);
    kprof_stream_number(stream, cpu);
    kprof_stream_number(stream, number);
    contexts[KPROF_KERNEL_CONTEXT] = 1;
    contexts[KPROF_USER_CONTEXT] = contexts[KPROF_COUNT_CONTEXT] = 0;
}

KPROF_PART void kprof_dump_node(struct kprof_stream *stream, struct kprof_arena *arena,
                                struct kprof_tree *tree, kprof_u32 number, kprof_u32 *contexts)
{
    struct kprof_node *node = &tree->nodes[number - 1];
    kprof_u32 link = KPROF_ACQUIRE(&node->link), kind = KPROF_LINK_KIND(link);
    kprof_u32 distance = number - dumped_parent(tree, link), context = KPROF_LINK_IMAGE(link);
    kprof_u32 *last =
        &contexts[kind & KPROF_FRAME_USER ? KPROF_USER_CONTEXT : KPROF_KERNEL_CONTEXT];
    kprof_u64 value = link ? node->value : 0;

    if (kind == KPROF_FRAME_COUNT) {
        last = &contexts[KPROF_COUNT_CONTEXT];
        context = (kprof_u32)value;
        value = kprof_is_in_packet(stream)
                    ? 0
                    : kprof_stream_take(stream, &node->ticks, kprof_count_read(&node->ticks));
    } else if (context == KPROF_STACK_IMAGES_MAX) {
        context = 0;
    } else {
        context += 1 + (kind & KPROF_FRAME_USER ? arena->images.count : 0);
    }
    if (kind == KPROF_FRAME_NONE || (kind == KPROF_FRAME_COUNT && value == 0)) {
        kprof_stream_number(stream, KPROF_FRAME_NONE);
        return;
    }
    if (kind == KPROF_FRAME_THREAD) {
        kprof_stream_number(stream, kind);
        kprof_stream_number(stream, KPROF_LINK_PARENT(link));
    } else {
        kprof_stream_number(stream, kind + (distance != 1 ? KPROF_HAS_PARENT : 0) +
                                        (context != *last ? KPROF_HAS_CONTEXT : 0));
        if (distance != 1)
            kprof_stream_number(stream, distance);
        if (context != *last)
            kprof_stream_number(stream, *last = context);
    }
    kprof_stream_number(stream, value);
}

/* The counts of a small tree become items after its last node. */
static void dump_frame_counts(struct kprof_stream *stream, struct kprof_tree *tree, unsigned cpu,
                              kprof_u32 used)
{
    for (kprof_u32 frame = 1, number = used + 1; frame <= used; frame++) {
        struct kprof_node *node = &tree->nodes[frame - 1];
        kprof_u64 ticks = kprof_count_read(&node->ticks);
        kprof_u32 root = frame;

        if (!ticks || !kprof_counts_in_frame(KPROF_ACQUIRE(&node->link)))
            continue;
        while (root && !is_thread_node(tree, root))
            root = KPROF_LINK_PARENT(tree->nodes[root - 1].link);
        if (number == used + 1 || !kprof_stream_has_room(stream, KPROF_NODE_BYTES_MAX)) {
            kprof_stream_record(stream, KPROF_RECORD_STACKS);
            kprof_stream_number(stream, cpu);
            kprof_stream_number(stream, number);
        }
        kprof_stream_number(stream, KPROF_FRAME_COUNT + KPROF_HAS_PARENT + KPROF_HAS_CONTEXT);
        kprof_stream_number(stream, number++ - frame);
        kprof_stream_number(stream, root);
        kprof_stream_number(stream, kprof_stream_take(stream, &node->ticks, ticks));
    }
}

static void dump_tree(struct kprof_stream *stream, struct kprof_arena *arena, unsigned cpu)
{
    struct kprof_tree *tree = kprof_item(arena, &arena->stacks, cpu);
    kprof_u32 used = KPROF_ACQUIRE(&tree->used), contexts[KPROF_CONTEXTS];

    for (kprof_u32 index = 0; index < used; index++) {
        if (index == 0 || !kprof_stream_has_room(stream, KPROF_NODE_BYTES_MAX))
            kprof_dump_first_node(stream, cpu, index + 1, contexts);
        kprof_dump_node(stream, arena, tree, index + 1, contexts);
    }
    if (KPROF_READS_SMALL_STACKS)
        dump_frame_counts(stream, tree, cpu, used);
    /* The other threads go by their processes' names. */
    for (const struct kprof_node *node = tree->nodes; node < tree->nodes + used; node++)
        if (KPROF_ACQUIRE(&node->link) ==
                KPROF_LINK(KPROF_PROCESS_NONE, KPROF_FRAME_THREAD, KPROF_STACK_IMAGES_MAX) &&
            node->value)
            kprof_dump_names(stream, arena, &arena->threads, KPROF_RECORD_THREAD,
                             (kprof_u32)node->value);
}

KPROF_PART void kprof_dump_process(struct kprof_stream *stream, struct kprof_arena *arena,
                                   unsigned index)
{
    const struct kprof_process_slot *process = kprof_item(arena, &arena->processes, index);

    if (!KPROF_ACQUIRE(&process->is_ready))
        return;
    kprof_stream_record(stream, KPROF_RECORD_PROCESS);
    kprof_stream_number(stream, KPROF_PROCESS_FIRST + index);
    kprof_stream_number(stream, process->id);
    kprof_stream_number(stream, process->parent_id);
    kprof_stream_number(stream, KPROF_PEEK(&process->flags));
    kprof_stream_name(stream, process->name);
}

KPROF_PART void kprof_dump_program(struct kprof_stream *stream, struct kprof_arena *arena,
                                   unsigned index)
{
    const struct kprof_image_slot *program = kprof_item(arena, &arena->programs, index);

    if (KPROF_ACQUIRE(&program->state) == KPROF_SLOT_LIVE)
        kprof_dump_image(stream, program, arena->images.count + index, KPROF_IMAGE_USER);
}

void kprof_dump_stacks(struct kprof_stream *stream, struct kprof_arena *arena)
{
    for (unsigned cpu = 0; cpu < arena->stacks.count; cpu++)
        dump_tree(stream, arena, cpu);
    for (unsigned index = 0; index < KPROF_PEEK(&arena->programs_used); index++)
        kprof_dump_program(stream, arena, index);
    for (unsigned index = 0; index < KPROF_PEEK(&arena->processes_used); index++)
        kprof_dump_process(stream, arena, index);
}

#endif

/* The records of call stacks. Each kind is read after the one that refers to it, so none dangles.
 */
#include "stacks.h"
#include "stream.h"

#define NODE_BYTES 3

static void dump_stack_counts(struct kprof_stream *stream, struct kprof_arena *arena, unsigned cpu)
{
    const struct kprof_node *nodes = kprof_item(arena, &arena->stacks, cpu);

    for (kprof_u32 index = 0; index < arena->stack_slots; index++) {
        kprof_u64 ticks = kprof_count_read(&nodes[index].ticks);

        if (ticks == 0)
            continue;
        kprof_stream_item(stream, KPROF_RECORD_STACKS, cpu, NODE_BYTES + KPROF_NUMBER_BYTES_MAX);
        kprof_stream_number(stream, index + 1);
        kprof_stream_number(stream, ticks);
    }
}

static void dump_frames(struct kprof_stream *stream, struct kprof_arena *arena, unsigned cpu)
{
    const struct kprof_node *nodes = kprof_item(arena, &arena->stacks, cpu);

    for (kprof_u32 index = 0; index < arena->stack_slots; index++) {
        uintfptr_t value = KPROF_ACQUIRE(&nodes[index].value);
        kprof_u32 link = KPROF_PEEK(&nodes[index].link), image = KPROF_LINK_IMAGE(link);

        if (value == 0 || link == 0)
            continue;
        if (image == KPROF_STACK_IMAGES_MAX)
            image = 0;
        else
            image += 1 + (KPROF_LINK_KIND(link) & KPROF_FRAME_USER ? arena->images.count : 0);
        kprof_stream_item(stream, KPROF_RECORD_FRAMES, cpu,
                          2 * NODE_BYTES + 3 + KPROF_NUMBER_BYTES_MAX);
        kprof_stream_number(stream, index + 1);
        kprof_stream_number(stream, KPROF_LINK_PARENT(link));
        kprof_stream_number(stream, KPROF_LINK_KIND(link));
        kprof_stream_number(stream, image);
        kprof_stream_number(stream, value - 1);
    }
}

static void dump_process(struct kprof_stream *stream, struct kprof_arena *arena, unsigned index)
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

void kprof_dump_stacks(struct kprof_stream *stream, struct kprof_arena *arena)
{
    for (unsigned cpu = 0; cpu < arena->stacks.count; cpu++) {
        dump_stack_counts(stream, arena, cpu);
        __atomic_thread_fence(__ATOMIC_ACQUIRE);
        dump_frames(stream, arena, cpu);
    }
    for (unsigned index = 0; index < KPROF_PEEK(&arena->programs_used); index++) {
        const struct kprof_image_slot *program = kprof_item(arena, &arena->programs, index);

        if (KPROF_ACQUIRE(&program->state) == KPROF_SLOT_LIVE)
            kprof_dump_image(stream, program, arena->images.count + index, KPROF_IMAGE_USER);
    }
    for (unsigned index = 0; index < KPROF_PEEK(&arena->processes_used); index++)
        dump_process(stream, arena, index);
}

/* Links the frames of a dump into stacks. Frames that no counted stack uses are left behind. */
#include "dump.h"

struct resolver {
    struct profile *profile;
    struct raw_stacks *raw;
    const struct image_slot *slots;
    uint32_t *depths; /* by the profile's numbers for frames */
};

static int compare_frames(const void *a, const void *b)
{
    const struct raw_frame *left = a, *right = b;

    return left->cpu != right->cpu ? COMPARE(left->cpu, right->cpu)
                                   : COMPARE(left->number, right->number);
}

static int compare_processes(const void *a, const void *b)
{
    return COMPARE(((const struct raw_process *)a)->number,
                   ((const struct raw_process *)b)->number);
}

static struct raw_frame *find_frame(const struct raw_stacks *raw, uint32_t cpu, uint32_t number)
{
    struct raw_frame key = {.cpu = cpu, .number = number};

    if (raw->frames.count == 0)
        return NULL;
    return bsearch(&key, raw->frames.items, raw->frames.count, sizeof key, compare_frames);
}

static uint32_t find_process(const struct raw_stacks *raw, uint32_t number)
{
    struct raw_process key = {.number = number};
    const struct raw_process *found = NULL;

    if (number == KPROF_PROCESS_NONE)
        return NO_PROCESS;
    if (raw->processes.count)
        found = bsearch(&key, raw->processes.items, raw->processes.count, sizeof key,
                        compare_processes);
    return found ? (uint32_t)(found - raw->processes.items) : OTHER_PROCESSES;
}

/* Returns the frame's number in the profile, or NO_FRAME if its chain is broken or too long. */
static uint32_t resolve_frame(struct resolver *resolver, uint32_t cpu, uint32_t number,
                              unsigned depth)
{
    struct raw_frame *raw = find_frame(resolver->raw, cpu, number);
    struct frame frame = {.image = NO_IMAGE};

    if (!raw || raw->resolved || depth > STACK_DEPTH_MAX)
        return raw ? raw->resolved : NO_FRAME;
    frame.kind = raw->kind;
    frame.address = raw->value;
    if (raw->kind == KPROF_FRAME_ROOT) {
        frame.image = find_process(resolver->raw, raw->parent);
        depth = 0;
    } else {
        frame.parent = resolve_frame(resolver, cpu, raw->parent, depth + 1);
        if (!frame.parent || (depth = resolver->depths[frame.parent] + 1) > STACK_DEPTH_MAX)
            return NO_FRAME;
    }
    if (raw->kind != KPROF_FRAME_ROOT && raw->image) {
        const struct image_slot *slot = &resolver->slots[raw->image - 1];

        if (!slot->known || raw->value >= slot->bytes)
            return NO_FRAME;
        frame.image = slot->index;
        frame.address += slot->start;
    }
    PUSH(resolver->profile->frames, frame);
    resolver->depths[resolver->profile->frames.count] = depth;
    return raw->resolved = (uint32_t)resolver->profile->frames.count;
}

bool resolve_stacks(struct profile *profile, struct raw_stacks *raw, const struct image_slot *slots)
{
    struct resolver resolver = {profile, raw, slots,
                                allocate(raw->frames.count + 1, sizeof(uint32_t))};
    bool whole = true;

    SORT(raw->frames, compare_frames);
    SORT(raw->processes, compare_processes);
    EACH (process, raw->processes)
        PUSH(profile->processes, process->process);
    EACH (stack, raw->counts) {
        uint32_t number = resolve_frame(&resolver, stack->cpu, stack->frame, 0);
        const struct frame *frame = number ? frame_at(profile, number) : NULL;
        uint32_t kind = frame ? frame->kind & ~(uint32_t)KPROF_FRAME_USER : 0;

        if (kind != KPROF_FRAME_PC && kind != KPROF_FRAME_IDLE_PC)
            whole = false;
        else
            PUSH(profile->samples, (struct sample){.cpu = stack->cpu,
                                                   .image = frame->image,
                                                   .address = frame->address,
                                                   .frame = number,
                                                   .ticks = stack->ticks});
    }
    free(resolver.depths);
    free(raw->counts.items);
    free(raw->frames.items);
    free(raw->processes.items);
    return whole;
}

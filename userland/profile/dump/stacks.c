/* Links the frames of a dump into stacks. Frames that no counted stack uses are left behind. */
#include "dump.h"

#define NODES_MAX (1u << 31)
#define KIND_BITS (KPROF_HAS_PARENT - 1)

struct resolver {
    struct profile *profile;
    struct raw_stacks *raw;
    const struct image_slot *slots;
    bool is_whole, is_too_deep;
    uint64_t steps;
};

void read_stacks(struct raw_stacks *raw, uint32_t cpu, struct fields *fields)
{
    uint32_t number = take_below(fields, NODES_MAX), kernel_image = 1, user_image = 0, thread = 0;

    for (fields->bad |= number == 0; has_more(fields); number++) {
        uint32_t token = take_below(fields, 2 * (uint64_t)KPROF_HAS_CONTEXT), *context;
        struct raw_node node = {.cpu = cpu, .number = number, .kind = token & KIND_BITS};

        if (token == KPROF_FRAME_NONE)
            continue;
        if (token == KPROF_FRAME_THREAD) {
            node.parent = take_below(fields, 1ull << 32);
        } else {
            node.parent = number - (token & KPROF_HAS_PARENT ? take_below(fields, number + 1) : 1);
            context = node.kind == KPROF_FRAME_COUNT ? &thread
                      : node.kind & KPROF_FRAME_USER ? &user_image
                                                     : &kernel_image;
            if (token & KPROF_HAS_CONTEXT)
                *context = take_below(fields, context == &thread ? number : KPROF_IMAGES_MAX + 1);
            node.context = *context;
            fields->bad |= node.parent == number || node.kind <= KPROF_FRAME_THREAD;
        }
        node.value = take_number(fields);
        if (!fields->bad)
            PUSH(raw->nodes, node);
    }
}

void read_stack_ticks(struct raw_stacks *raw, uint32_t cpu, uint16_t slice, struct fields *fields)
{
    while (has_more(fields)) {
        struct raw_weight weight = {
            .cpu = cpu, .slice = slice, .frame = take_below(fields, NODES_MAX)};

        weight.thread = take_below(fields, NODES_MAX);
        weight.amount = take_number(fields);
        if (!fields->bad)
            PUSH(raw->weights, weight);
    }
}

static int compare_nodes(const void *a, const void *b)
{
    const struct raw_node *left = a, *right = b;

    return left->cpu != right->cpu ? COMPARE(left->cpu, right->cpu)
                                   : COMPARE(left->number, right->number);
}

static int compare_processes(const void *a, const void *b)
{
    return COMPARE(((const struct raw_process *)a)->number,
                   ((const struct raw_process *)b)->number);
}

static struct raw_node *find_node(const struct raw_stacks *raw, uint32_t cpu, uint32_t number)
{
    struct raw_node key = {.cpu = cpu, .number = number};

    if (!raw->nodes.count)
        return NULL;
    return bsearch(&key, raw->nodes.items, raw->nodes.count, sizeof key, compare_nodes);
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

static bool is_usable_frame(const struct resolver *resolver, const struct raw_node *node)
{
    const struct image_slot *slot;

    if (!node || node->kind == KPROF_FRAME_THREAD || node->kind == KPROF_FRAME_COUNT)
        return false;
    slot = node->context ? &resolver->slots[node->context - 1] : NULL;
    return !slot || (slot->known && node->value < slot->bytes);
}

static uint32_t add_frame(struct profile *profile, struct frame frame)
{
    PUSH(profile->frames, frame);
    return (uint32_t)profile->frames.count;
}

/* Gives the node its number in the profile. A stack that lacks a frame is cut short there. */
static void resolve_frame(struct resolver *resolver, struct raw_node *node, unsigned below)
{
    struct raw_node *parent =
        node->parent ? find_node(resolver->raw, node->cpu, node->parent) : NULL;
    struct frame frame = {.kind = node->kind, .image = NO_IMAGE, .address = node->value};

    if (node->resolved)
        return;
    if (is_usable_frame(resolver, parent) && below < STACK_DEPTH_MAX)
        resolve_frame(resolver, parent, below + 1);
    if (parent && parent->resolved && parent->depth + 1 < STACK_DEPTH_MAX) {
        frame.parent = parent->resolved;
        node->depth = parent->depth + 1;
    } else if (node->parent) {
        frame.parent = add_frame(resolver->profile,
                                 (struct frame){.kind = KPROF_FRAME_CUT, .image = NO_IMAGE});
        resolver->is_whole = false;
        resolver->is_too_deep |= is_usable_frame(resolver, parent);
    }
    if (node->context) {
        frame.image = resolver->slots[node->context - 1].index;
        frame.address += resolver->slots[node->context - 1].start;
    }
    node->resolved = add_frame(resolver->profile, frame);
}

/* Time is billed to an interrupted PC. Other measures may also be billed to a call or a marker. */
static bool can_be_innermost(const struct raw_node *node, uint32_t measure)
{
    uint32_t kind = node->kind & ~(uint32_t)KPROF_FRAME_USER;

    return kind == KPROF_FRAME_PC || kind == KPROF_FRAME_IDLE_PC || kind == KPROF_FRAME_FUNCTION ||
           ((kind == KPROF_FRAME_RETURN || kind == KPROF_FRAME_UNWOUND ||
             kind == KPROF_FRAME_MARKER) &&
            measure != TIME_MEASURE);
}

static void resolve_weight(struct resolver *resolver, const struct raw_weight *weight)
{
    struct raw_node *node = find_node(resolver->raw, weight->cpu, weight->frame);
    const struct raw_node *thread = find_node(resolver->raw, weight->cpu, weight->thread);
    struct sample sample = {.measure = weight->measure,
                            .cpu = weight->cpu,
                            .slice = weight->slice,
                            .process = NO_PROCESS,
                            .key = weight->key,
                            .amount = weight->amount,
                            .bills = weight->bills};

    if (!is_usable_frame(resolver, node) || !can_be_innermost(node, weight->measure)) {
        resolver->is_whole = false;
        return;
    }
    if (thread && thread->kind == KPROF_FRAME_THREAD) {
        sample.process = find_process(resolver->raw, thread->parent);
        sample.thread = thread->value;
    } else {
        resolver->is_whole = false;
    }
    resolve_frame(resolver, node, 0);
    resolver->steps += node->depth + 1;
    sample.frame = node->resolved;
    if (node->kind == KPROF_FRAME_FUNCTION)
        resolver->profile->measures.items[weight->measure].is_by_function = true;
    sample.image = frame_at(resolver->profile, sample.frame)->image;
    sample.address = frame_at(resolver->profile, sample.frame)->address;
    PUSH(resolver->profile->samples, sample);
}

enum read_result resolve_stacks(struct profile *profile, struct raw_stacks *raw,
                                const struct image_slot *slots)
{
    struct resolver resolver = {.profile = profile, .raw = raw, .slots = slots, .is_whole = true};

    SORT(raw->nodes, compare_nodes);
    SORT(raw->processes, compare_processes);
    EACH (process, raw->processes)
        PUSH(profile->processes, process->process);
    EACH (node, raw->nodes)
        if (node->kind == KPROF_FRAME_COUNT)
            resolve_weight(&resolver, &(struct raw_weight){node->cpu, node->parent, node->context,
                                                           TIME_MEASURE, .amount = node->value});
    EACH (weight, raw->weights)
        resolve_weight(&resolver, weight);
    free(raw->weights.items);
    free(raw->nodes.items);
    free(raw->processes.items);
    if (resolver.is_too_deep || resolver.steps > STACK_STEPS_MAX)
        return READ_REFUSED;
    return resolver.is_whole ? READ_COMPLETE : READ_DAMAGED;
}

#include "harvest.h"

#include "../base/map.h"

struct harvest {
    const struct tables *tables;
    struct profile *profile;
    struct map places, frames, stacks;
    VECTOR(uint32_t) samples; /* for each frame: its sample's index plus one, or 0 */
};

/* A dump's frames belong to one CPU. */
static uint32_t frame_for(struct harvest *harvest, uint32_t cpu, struct frame frame)
{
    uint32_t *place = map_at(&harvest->places, frame.address, frame.image << 8 | frame.kind),
             *number;

    if (*place == MAP_ABSENT)
        *place = (uint32_t)harvest->places.count;
    number = map_at(&harvest->frames, (uint64_t)cpu << 32 | frame.parent, *place);
    if (*number == MAP_ABSENT) {
        PUSH(harvest->profile->frames, frame);
        PUSH(harvest->samples, 0);
        *number = (uint32_t)harvest->profile->frames.count;
    }
    return *number;
}

static uint32_t marker_frame(struct harvest *harvest, uint32_t cpu, uint32_t parent,
                             enum kprof_origin origin)
{
    return frame_for(harvest, cpu, (struct frame){parent, KPROF_FRAME_MARKER, NO_IMAGE, origin});
}

/* `frame` has a guest image's number. Code without an ELF file is one frame, by its mode. */
static uint32_t code_frame(struct harvest *harvest, uint32_t cpu, struct frame frame, bool is_user)
{
    if (frame.image == NO_GUEST_IMAGE)
        return marker_frame(harvest, cpu, frame.parent,
                            is_user ? KPROF_FROM_USER : KPROF_FROM_UNKNOWN);
    if (is_user && frame.image != KERNEL_IMAGE) {
        harvest->profile->images.items[frame.image].is_user = true;
        frame.kind |= KPROF_FRAME_USER;
    }
    return frame_for(harvest, cpu, frame);
}

static uint32_t stack_of(struct harvest *harvest, uint32_t cpu, uint32_t number);

/* What seemed a new thread was a vector's first interrupt, if that block has proved to be one. */
static uint32_t new_stack(struct harvest *harvest, uint32_t cpu, const struct node *node)
{
    const struct tables *tables = harvest->tables;
    uint32_t frame = stack_of(harvest, cpu, node->parent);
    bool is_root = !node->parent || tables->nodes[node->parent].kind == NODE_UNKNOWN;
    bool has_site = node->parent && node->kind != NODE_DEEP &&
                    !(is_root && node->kind < NODE_CALL && node->image == NO_GUEST_IMAGE);

    if (has_site)
        frame = code_frame(harvest, cpu,
                           (struct frame){frame, KPROF_FRAME_CALL, node->image, node->site},
                           tables->nodes[node->parent].is_user);
    if (node->kind == NODE_INTERRUPT || node->kind == NODE_TRAP ||
        ((node->kind == NODE_START || node->kind == NODE_UNKNOWN) &&
         tables->blocks[node->site].is_vector))
        return marker_frame(harvest, cpu, frame,
                            node->kind == NODE_TRAP ? KPROF_FROM_TRAP : KPROF_FROM_INTERRUPT);
    if (node->kind == NODE_UNKNOWN || node->kind == NODE_LAST ||
        (node->kind == NODE_DEEP && !node->parent))
        return frame_for(harvest, cpu, (struct frame){frame, KPROF_FRAME_CUT, NO_IMAGE, 0});
    return frame;
}

/* The innermost frame of a node's callers. */
static uint32_t stack_of(struct harvest *harvest, uint32_t cpu, uint32_t number)
{
    uint32_t frame = number ? map_get(&harvest->stacks, number, cpu) : NO_FRAME;

    if (frame == MAP_ABSENT) {
        frame = new_stack(harvest, cpu, &harvest->tables->nodes[number]);
        *map_at(&harvest->stacks, number, cpu) = frame;
    }
    return frame;
}

static void add_instructions(struct harvest *harvest, const struct cell *cell,
                             struct cell_span span)
{
    const struct tables *tables = harvest->tables;
    const struct block_of_code *block = &tables->blocks[cell->block];
    struct profile *profile = harvest->profile;
    uint32_t callers = stack_of(harvest, cell->cpu, cell->node);

    for (unsigned index = span.first; index < span.end; index++) {
        struct frame pc = {callers, KPROF_FRAME_PC, block->image, address_in(tables, block, index)};
        uint32_t frame = code_frame(harvest, cell->cpu, pc, tables->nodes[cell->node].is_user);
        uint32_t *sample = &harvest->samples.items[frame - 1];

        if (!*sample) {
            PUSH(profile->samples,
                 (struct sample){INSTRUCTIONS_MEASURE, cell->cpu, frame_at(profile, frame)->image,
                                 frame_at(profile, frame)->address, .frame = frame,
                                 .process = NO_PROCESS});
            *sample = (uint32_t)profile->samples.count;
        }
        profile->samples.items[*sample - 1].amount += span.change;
    }
}

/* KPROF_ORIGINS if that arrival is no call. As with the hook, a stub's calls are its marker's. */
static enum kprof_origin origin_of(const struct tables *tables, const struct cell *cell)
{
    const struct block_of_code *block = &tables->blocks[cell->block];
    const struct guest_function *caller =
        &tables
             ->functions[cell->arrival < PART_RAN ? tables->blocks[cell->caller].last_function : 0];

    switch (cell->arrival) {
    case ARRIVE_BY_CALL:
    case ARRIVE_BY_POINTER:
        if (caller->is_stub)
            return caller->origin;
        return tables->blocks[cell->caller].image != NO_GUEST_IMAGE ? KPROF_FROM_SITE
               : tables->nodes[cell->node].is_user                  ? KPROF_FROM_USER
                                                                    : KPROF_FROM_UNKNOWN;
    case ARRIVE_UNMATCHED:
    case ARRIVE_FROM_NOWHERE:
        return block->is_vector  ? KPROF_FROM_INTERRUPT
               : block->is_entry ? KPROF_FROM_UNKNOWN
                                 : KPROF_ORIGINS;
    case ARRIVE_BY_SYSCALL:
        return KPROF_FROM_USER;
    case ARRIVE_BY_TRAP:
        return KPROF_FROM_TRAP;
    case ARRIVE_BY_INTERRUPT:
        return KPROF_FROM_INTERRUPT;
    default:
        return KPROF_ORIGINS;
    }
}

static void add_arrivals(struct harvest *harvest, const struct cell *cell, uint64_t runs)
{
    const struct tables *tables = harvest->tables;
    const struct block_of_code *block = &tables->blocks[cell->block];
    struct arc arc = {cell->cpu, origin_of(tables, cell), .image = block->image,
                      .callee = block->address, .calls = runs};
    struct run *run = &harvest->profile->run;
    bool is_unmatched = cell->arrival == ARRIVE_UNMATCHED && !block->is_vector;

    run->returns += cell->arrival == ARRIVE_BY_RETURN || is_unmatched ? runs : 0;
    run->unmatched_returns += is_unmatched ? runs : 0;
    run->guessed_threads += cell->arrival == ARRIVE_BY_GUESS ? runs : 0;
    if (arc.origin == KPROF_ORIGINS || block->image == NO_GUEST_IMAGE)
        return;
    if (arc.origin == KPROF_FROM_SITE) {
        const struct block_of_code *caller = &tables->blocks[cell->caller];

        arc.site_image = caller->image;
        arc.site = address_in(tables, caller, caller->count - 1u);
    }
    PUSH(harvest->profile->arcs, arc);
}

void harvest_stacks(const struct tables *tables, struct profile *profile)
{
    struct harvest harvest = {tables, profile, .places = {0}};
    size_t kept = 0;

    for (uint32_t cell = 1; cell <= tables->cell_count; cell++) {
        if (!runs_of(tables, cell))
            continue;
        add_instructions(&harvest, &tables->cells[cell], span_of(tables, cell));
        add_arrivals(&harvest, &tables->cells[cell], runs_of(tables, cell));
    }
    /* Another CPU's block may have begun before --from, and been cut short after it. */
    EACH (sample, profile->samples)
        if ((int64_t)sample->amount > 0)
            profile->samples.items[kept++] = *sample;
    profile->samples.count = kept;
    map_free(&harvest.places);
    map_free(&harvest.frames);
    map_free(&harvest.stacks);
    free(harvest.samples.items);
}

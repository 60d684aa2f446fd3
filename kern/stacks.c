/*
 * Stacks as a tree in a hash table: a node is a frame and its parent, and counts the samples whose
 * stack ends there. A key's two words are claimed one after the other, as an arc's are.
 */
#include "stacks.h"

#define NODE_PROBES 32

/* Returns the node's number, counted from 1, or 0 if there is no room. */
static KPROF_UNTRACED kprof_u32 claim_node(struct kprof_arena *arena, struct kprof_node *nodes,
                                           kprof_u32 link, uintfptr_t value)
{
    kprof_u32 hash = ((link * KPROF_GOLDEN >> 7 ^ link) + (kprof_u32)value) * KPROF_GOLDEN;
    kprof_u32 index = hash >> 13;

    /* Zero means unclaimed, so the one value that would be stored as zero shares its neighbour's.
     */
    value = value + 1 ? value + 1 : value;
    for (unsigned step = 1; step <= NODE_PROBES; index += step++) {
        struct kprof_node *node = &nodes[index & (arena->stack_slots - 1)];
        kprof_u32 found_link = KPROF_PEEK(&node->link);
        uintfptr_t found_value;

        if (!(found_link == 0 && KPROF_SWAP_IF(&node->link, &found_link, link)) &&
            found_link != link)
            continue;
        found_value = KPROF_PEEK(&node->value);
        if ((found_value == 0 && KPROF_SWAP_IF(&node->value, &found_value, value)) ||
            found_value == value)
            return (kprof_u32)(node - nodes) + 1;
    }
    return 0;
}

/* Frames name their image now, so that later loads, unloads and execs cannot change them. */
static KPROF_UNTRACED kprof_u32 claim_frame(struct kprof_arena *arena, struct kprof_node *nodes,
                                            kprof_u32 parent, struct kprof_process *process,
                                            unsigned kind, uintfptr_t address)
{
    unsigned image = KPROF_NO_SLOT;
    kprof_u32 offset = 0;

    if (kind & KPROF_FRAME_USER) {
        struct kprof_map *map = kprof_find_map(process, address);

        if (map) {
            image = kprof_program_slot(arena, map);
            offset = (kprof_u32)(address - map->text_start);
        }
    } else {
        image = kprof_locate(arena, address, &offset);
    }
    if (image >= KPROF_STACK_IMAGES_MAX)
        return claim_node(arena, nodes, KPROF_LINK(parent, kind, KPROF_STACK_IMAGES_MAX), address);
    return claim_node(arena, nodes, KPROF_LINK(parent, kind, image), offset);
}

static KPROF_UNTRACED kprof_u32 claim_root(struct kprof_arena *arena, struct kprof_node *nodes,
                                           const struct kprof_tick *tick)
{
    unsigned process = KPROF_PROCESS_NONE;
    uintfptr_t thread = tick->thread;

    if (tick->process && !KPROF_ACQUIRE(&tick->process->is_changing)) {
        unsigned slot = kprof_process_slot(arena, tick->process);

        process = slot == KPROF_NO_SLOT ? KPROF_PROCESS_OTHER : KPROF_PROCESS_FIRST + slot;
        thread = slot == KPROF_NO_SLOT ? 0 : thread;
    }
    return claim_node(arena, nodes, KPROF_LINK(process, KPROF_FRAME_ROOT, KPROF_STACK_IMAGES_MAX),
                      thread);
}

KPROF_UNTRACED int kprof_count_stack(struct kprof_arena *arena, unsigned cpu,
                                     const struct kprof_tick *tick, kprof_u32 ticks)
{
    struct kprof_node *nodes = kprof_item(arena, &arena->stacks, cpu);
    struct kprof_walk walk;
    kprof_u32 node = claim_root(arena, nodes, tick);

    kprof_walk_stack(&walk, arena, tick);
    if (node && walk.is_cut)
        node =
            claim_node(arena, nodes, KPROF_LINK(node, KPROF_FRAME_CUT, KPROF_STACK_IMAGES_MAX), 0);
    while (node && walk.count--)
        node = claim_frame(arena, nodes, node, tick->process, walk.kinds[walk.count],
                           walk.addresses[walk.count]);
    if (!node)
        return 0;
    /* A dump that sees this count must see the nodes above it. */
    __atomic_thread_fence(__ATOMIC_RELEASE);
    kprof_count_add_wide(&nodes[node - 1].ticks, ticks);
    return 1;
}

int kprof_stacks_name_image(struct kprof_arena *arena, unsigned image)
{
    for (unsigned cpu = 0; cpu < arena->stacks.count; cpu++) {
        const struct kprof_node *nodes = kprof_item(arena, &arena->stacks, cpu);

        for (kprof_u32 index = 0; index < arena->stack_slots; index++) {
            kprof_u32 link = KPROF_PEEK(&nodes[index].link);

            if (link && KPROF_LINK_IMAGE(link) == image &&
                !(KPROF_LINK_KIND(link) & KPROF_FRAME_USER))
                return 1;
        }
    }
    return 0;
}

static kprof_u64 *total_for(struct kprof_status *status, kprof_u32 link)
{
    if (KPROF_LINK_KIND(link) & KPROF_FRAME_USER)
        return &status->counters[KPROF_TICKS_USER];
    if (KPROF_LINK_KIND(link) == KPROF_FRAME_IDLE_PC)
        return &status->counters[KPROF_TICKS_IDLE];
    if (KPROF_LINK_IMAGE(link) == KPROF_STACK_IMAGES_MAX)
        return &status->counters[KPROF_TICKS_OUTSIDE];
    return &status->exact_ticks;
}

void kprof_stacks_tally(struct kprof_arena *arena, struct kprof_status *status)
{
    status->stack_slots = arena->stack_slots;
    for (unsigned cpu = 0; cpu < arena->stacks.count; cpu++) {
        const struct kprof_node *nodes = kprof_item(arena, &arena->stacks, cpu);
        kprof_u32 used = 0;

        for (kprof_u32 index = 0; index < arena->stack_slots; index++) {
            kprof_u32 link = KPROF_PEEK(&nodes[index].link);

            if (link) {
                kprof_u64 ticks = kprof_count_read(&nodes[index].ticks);

                used++;
                status->stack_ticks += ticks;
                *total_for(status, link) += ticks;
            }
        }
        if (used > status->stack_slots_used)
            status->stack_slots_used = used;
    }
}

void kprof_stacks_reset(struct kprof_arena *arena, int free_slots)
{
    for (unsigned cpu = 0; cpu < arena->stacks.count; cpu++) {
        struct kprof_node *nodes = kprof_item(arena, &arena->stacks, cpu);

        if (free_slots)
            kprof_zero(nodes, arena->stack_slots * sizeof *nodes);
        else
            for (kprof_u32 index = 0; index < arena->stack_slots; index++)
                kprof_count_take(&nodes[index].ticks);
    }
    if (free_slots)
        kprof_processes_reset(arena);
}

/*
 * Stacks as one tree for each CPU, which all its processes share. A node is a frame and its parent.
 * Below the innermost frame hangs a node for each thread that was sampled there, with the count.
 * Nodes are handed out in order and found through a hash index, so a parent precedes its children.
 * A count lies in the index by the hash of its whole stack, so a known stack needs one search. Code
 * that has moved may thus get a second count, and the host sums them.
 */
#include "stacks.h"
#include "../arena/images.h"
#include "../process/process.h"
#include "counts.h"
#include "tree.h"

#if KPROF_WITH_STACKS

#if !KPROF_SMALL_STACKS
#define NODE_PROBES 32

/* Returns the node's number, counted from 1, or 0 if there is no room. */
static KPROF_UNTRACED kprof_u32 claim_node_at(struct kprof_arena *arena, struct kprof_tree *tree,
                                              kprof_u32 place, kprof_u32 link, uintfptr_t value)
{
    kprof_u32 added = 0;

    for (unsigned step = 1; step <= NODE_PROBES; place += step++) {
        kprof_u32 *entry = &kprof_tree_index(arena, tree)[place & (2 * arena->stack_slots - 1)];
        kprof_u32 found = KPROF_ACQUIRE(entry);

        /* The loser of a race for the same key leaves a node that nothing leads to. */
        if (!found && !added && !(added = kprof_add_node(arena, tree, link, value)))
            return 0;
        if (!found && KPROF_SWAP_IF(entry, &found, added))
            return added;
        if (tree->nodes[found - 1].link == link && tree->nodes[found - 1].value == value)
            return found;
    }
    return 0;
}

KPROF_HELPER kprof_u32 claim_node(struct kprof_arena *arena, struct kprof_tree *tree,
                                  kprof_u32 link, uintfptr_t value)
{
    return claim_node_at(arena, tree, kprof_node_hash(link, value) >> 12, link, value);
}

/* Frames name their image now, so that later loads, unloads and execs cannot change them. */
static KPROF_UNTRACED kprof_u32 claim_frame(struct kprof_arena *arena, struct kprof_tree *tree,
                                            kprof_u32 parent, struct kprof_process *process,
                                            unsigned kind, uintfptr_t address)
{
    unsigned image = KPROF_NO_SLOT;
    kprof_u32 offset = 0;

    if (kind & KPROF_FRAME_USER) {
        struct kprof_map_hit hit;

        if (kprof_find_map(process, address, &hit)) {
            image = kprof_program_slot(arena, process, &hit);
            offset = hit.offset;
        }
    } else if (kind != KPROF_FRAME_CUT) {
        image = kprof_locate(arena, address, &offset);
    }
    if (image < KPROF_STACK_IMAGES_MAX) {
        kprof_u32 node = claim_node(arena, tree, KPROF_LINK(parent, kind, image), offset);

        /* A stale word on the stack may point into a module whose slot is being freed. */
        if (!KPROF_WITH_MODULES || image == 0 || kind & KPROF_FRAME_USER ||
            kprof_still_holds(arena, image, address, offset))
            return node;
    }
    return claim_node(arena, tree, KPROF_LINK(parent, kind, KPROF_STACK_IMAGES_MAX), address);
}

/* A sample on its way into the tree. */
struct arrival {
    struct kprof_tree *tree;
    kprof_u32 thread_link, thread;
    kprof_u32 place; /* of its count in the index */

    /*
     * A candidate from find_like: a count node of the same thread. Its `matched` innermost frames
     * equal the sample's, and `above` is the node that is the parent of those frames.
     */
    struct kprof_node *like;
    kprof_size matched, above;

    struct kprof_walk walk;
};

/* Stops at a frame in a module, since no node of the kernel's own lies beyond its text. */
KPROF_INLINE void match_kernel_frames(struct arrival *sample, const struct kprof_node *nodes,
                                      kprof_u32 link)
{
    kprof_size index = 0, above = KPROF_LINK_PARENT(link);

    /* A count has a parent, and the walk has a frame of the kernel's. */
    do {
        const struct kprof_node *after = nodes + above;

        link = after[-1].link ^ KPROF_LINK(0, sample->walk.kinds[index], 0);
        if (link % KPROF_LINK(1, 0, 0) || after[-1].value != sample->walk.offsets[index])
            break;
        index++;
    } while ((above = KPROF_LINK_PARENT(link)) && index < sample->walk.kernel_frames);
    sample->matched = index;
    sample->above = above;
}

/*
 * A short cut for a stack that was seen before. It takes the first count of the sample's thread
 * that the index gives, and compares its frames with the sample's.
 */
KPROF_INLINE void find_like(struct arrival *sample)
{
    const kprof_tree_entry *index = kprof_tree_index(sample->walk.arena, sample->tree);
    struct kprof_node *nodes = sample->tree->nodes, *count;
    kprof_u32 place = sample->place, found;

    for (unsigned step = 1;; place += step++) {
        found = KPROF_ACQUIRE(&index[place & (2 * sample->walk.arena->stack_slots - 1)]);
        if (!found || step > NODE_PROBES)
            return;
        count = &nodes[found - 1];
        if (KPROF_LIKELY(KPROF_LINK_KIND(count->link) == KPROF_FRAME_COUNT &&
                         nodes[count->value - 1].link == sample->thread_link &&
                         nodes[count->value - 1].value == sample->thread))
            break;
    }
    sample->like = count;
    match_kernel_frames(sample, nodes, count->link);
}

/* Enters the frames from the outermost. Gives the node with the count, or 0 if there is no room. */
static KPROF_UNTRACED KPROF_NOINLINE struct kprof_node *claim_stack(const struct arrival *sample)
{
    struct kprof_arena *arena = sample->walk.arena;
    struct kprof_tree *tree = sample->tree;
    const struct kprof_walk *walk = &sample->walk;
    kprof_size matched = KPROF_SMALL ? 0 : sample->matched;
    kprof_u32 node = 0;
    kprof_u32 thread = matched ? (kprof_u32)sample->like->value
                               : claim_node(arena, tree, sample->thread_link, sample->thread);

    if (!thread ||
        (walk->cut && !(node = claim_frame(arena, tree, 0, 0, KPROF_FRAME_CUT, walk->cut))))
        return 0;
    for (kprof_size left = walk->count; left; left--) {
        if (left == matched && node == sample->above)
            return sample->like;
        node = claim_frame(arena, tree, node, walk->process, walk->kinds[left - 1],
                           walk->text_start + walk->offsets[left - 1]);
        if (!node)
            return 0;
    }
    node = claim_node_at(arena, tree, sample->place,
                         KPROF_LINK(node, KPROF_FRAME_COUNT, KPROF_STACK_IMAGES_MAX), thread);
    return node ? &tree->nodes[node - 1] : 0;
}

KPROF_UNTRACED struct kprof_node *kprof_count_stack(struct kprof_arena *arena, unsigned cpu,
                                                    const struct kprof_tick *tick, kprof_u32 ticks)
{
    unsigned process = kprof_process_number(arena, tick->process);
    struct arrival sample;
    struct kprof_node *count;

    sample.tree = kprof_item(arena, &arena->stacks, cpu);
    sample.thread_link = KPROF_LINK(process, KPROF_FRAME_THREAD, KPROF_STACK_IMAGES_MAX);
    sample.thread = process == KPROF_PROCESS_OTHER ? 0 : tick->thread;
    kprof_walk_stack(&sample.walk, arena, tick);
    sample.place = (sample.walk.hash + sample.thread_link + sample.thread) * KPROF_GOLDEN >> 12;
    sample.matched = 0;
    if (!KPROF_SMALL && sample.walk.kernel_frames)
        find_like(&sample);
    if (!KPROF_SMALL && sample.matched == sample.walk.count && !sample.above && !sample.walk.cut)
        count = sample.like;
    else if (!(count = claim_stack(&sample)))
        return 0;
    kprof_count_add_wide(&count->ticks, ticks);
    return count;
}

#if KPROF_WITH_MEASURES
KPROF_UNTRACED kprof_u32 kprof_enter_stack(struct kprof_arena *arena, unsigned cpu,
                                           const struct kprof_tick *tick)
{
    struct kprof_node *count = kprof_count_stack(arena, cpu, tick, 0);
    struct kprof_tree *tree = kprof_item(arena, &arena->stacks, cpu);

    return count ? (kprof_u32)(count - tree->nodes) + 1 : 0;
}
#endif
#endif

int kprof_stacks_name_image(struct kprof_arena *arena, unsigned image)
{
    for (unsigned cpu = 0; cpu < arena->stacks.count; cpu++) {
        const struct kprof_tree *tree = kprof_item(arena, &arena->stacks, cpu);

        for (kprof_u32 index = KPROF_PEEK(&tree->used); index--;) {
            kprof_u32 link = KPROF_PEEK(&tree->nodes[index].link);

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

/* Sorts the ticks of the count at `index`. A node's parent is always an earlier one. */
static void tally_count(const struct kprof_tree *tree, kprof_u32 index, struct kprof_status *status)
{
    const struct kprof_node *count = &tree->nodes[index];
    kprof_u64 ticks = kprof_count_read(&count->ticks);
    kprof_u32 link = tree->nodes[KPROF_LINK_PARENT(count->link) - 1].link;

    status->stack_ticks += ticks;
    *total_for(status, link) += ticks;
    if (count->value - 1 < index &&
        KPROF_LINK_PARENT(tree->nodes[count->value - 1].link) == KPROF_PROCESS_OTHER)
        status->merged_ticks += ticks;
    while (ticks && KPROF_LINK_KIND(link) != KPROF_FRAME_THREAD && KPROF_LINK_PARENT(link))
        link = tree->nodes[KPROF_LINK_PARENT(link) - 1].link;
    if (KPROF_LINK_KIND(link) == KPROF_FRAME_CUT)
        status->cut_ticks += ticks;
}

/* In a small tree, a frame has a count of its own. */
static void tally_frame(const struct kprof_tree *tree, kprof_u32 index, struct kprof_status *status)
{
    kprof_u64 ticks = kprof_count_read(&tree->nodes[index].ticks);
    kprof_u32 link = tree->nodes[index].link;

    status->stack_ticks += ticks;
    status->exact_ticks += ticks;
    while (ticks && KPROF_LINK_KIND(link) > KPROF_FRAME_CUT && KPROF_LINK_PARENT(link))
        link = tree->nodes[KPROF_LINK_PARENT(link) - 1].link;
    if (KPROF_LINK_KIND(link) == KPROF_FRAME_CUT)
        status->cut_ticks += ticks;
}

void kprof_stacks_tally(struct kprof_arena *arena, unsigned cpu, struct kprof_status *status)
{
    const struct kprof_tree *tree = kprof_item(arena, &arena->stacks, cpu);
    kprof_u32 used = cpu < arena->stacks.count ? KPROF_ACQUIRE(&tree->used) : 0;

    for (kprof_u32 index = 0; index < used; index++) {
        kprof_u32 link = KPROF_ACQUIRE(&tree->nodes[index].link);

        if (KPROF_LINK_KIND(link) == KPROF_FRAME_COUNT && KPROF_LINK_PARENT(link) - 1 < index)
            tally_count(tree, index, status);
        else if (KPROF_READS_SMALL_STACKS && kprof_counts_in_frame(link))
            tally_frame(tree, index, status);
    }
    status->stack_slots = arena->stack_slots;
    if (used > status->stack_slots_used)
        status->stack_slots_used = used;
}

void kprof_stacks_reset(struct kprof_arena *arena, int free_slots)
{
    for (unsigned cpu = 0; cpu < arena->stacks.count; cpu++) {
        struct kprof_tree *tree = kprof_item(arena, &arena->stacks, cpu);
        kprof_u32 used = KPROF_PEEK(&tree->used);

        if (!free_slots) {
            while (used--)
                kprof_count_take(&tree->nodes[used].ticks);
        } else if (used) {
            kprof_zero(kprof_tree_index(arena, tree),
                       sizeof(kprof_tree_entry) * kprof_tree_entries(arena));
            kprof_zero(tree, sizeof *tree + used * sizeof *tree->nodes);
        }
    }
    if (free_slots)
        kprof_processes_reset(arena);
}

#endif

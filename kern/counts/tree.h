/* Finds or adds a node of a tree of stacks. Private to this folder. */
#ifndef KPROF_TREE_H
#define KPROF_TREE_H

#include "../arena/root.h"

KPROF_INLINE kprof_tree_entry *kprof_tree_index(const struct kprof_arena *arena,
                                                struct kprof_tree *tree)
{
    return (kprof_tree_entry *)(void *)(tree->nodes + arena->stack_slots);
}

KPROF_INLINE kprof_u32 kprof_node_hash(kprof_u32 link, uintfptr_t value)
{
    return ((link * KPROF_GOLDEN >> 7 ^ link) + (kprof_u32)value) * KPROF_GOLDEN;
}

/* Returns the new node's number, counted from 1, or 0 if there is no room. */
KPROF_INLINE kprof_u32 kprof_add_node(struct kprof_arena *arena, struct kprof_tree *tree,
                                      kprof_u32 link, uintfptr_t value)
{
    kprof_u32 used = KPROF_PEEK(&tree->used);

    do
        if (used == arena->stack_slots)
            return 0;
    while (!KPROF_SWAP_IF(&tree->used, &used, used + 1));
    tree->nodes[used].value = value;
    KPROF_PUBLISH(&tree->nodes[used].link, link);
    return used + 1;
}

#endif

/* A trace's time by call stack, for the flame graph and the exports. Zeroed means empty. */
#ifndef CALL_TREE_H
#define CALL_TREE_H

#include "timeline.h"

struct call_node {
    uint32_t parent; /* for a root, its thread */
    uint32_t function, depth;
    uint64_t self;
};

struct call_tree {
    VECTOR(struct call_node) nodes;
    struct map children;
    size_t steps; /* the sum of their depths */
    bool is_pruned;
};

/* The call's node. In a full tree that may be its caller's. */
uint32_t call_tree_enter(struct call_tree *tree, const struct thread *thread,
                         const struct call *call);

/* Fills the analysis's `traces`: from the tree, or if that is null, one for each function. */
void add_stacks(struct resolver *resolver, const struct call_tree *tree);

void call_tree_free(struct call_tree *tree);

#endif

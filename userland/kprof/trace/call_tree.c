/*
 * A trace's time by call stack, for the flame graph and the exports. Running time's stacks begin
 * anew at an interrupt. Blocked time's go through it, to show what was preempted.
 */
#include "account.h"

#define NODES_MAX (1u << 20)
#define STEPS_MAX (1u << 25)
#define NO_NODE UINT32_MAX

struct call_node {
    uint32_t parent; /* for a root, its thread */
    uint32_t function, depth;
    uint64_t self;
};

struct call_tree {
    struct weights *weights; /* null if its measure is not wanted */
    VECTOR(struct call_node) nodes;
    struct map children;
    size_t steps; /* the sum of their depths */
    bool is_pruned;
};

/* A call's `node` is in the first, and its `edge` in the second. */
struct call_trees {
    struct call_tree running, blocked;
};

/* `parent` may be NO_NODE. In a full tree, the result is the parent. */
static uint32_t child_of(struct call_tree *tree, const struct thread *thread, uint32_t parent,
                         uint32_t function)
{
    bool is_root = parent == NO_NODE;
    struct call_node node = {.parent = is_root ? thread->index : parent,
                             .function = function,
                             .depth = is_root ? 1 : tree->nodes.items[parent].depth + 1};
    uint64_t key = 2 * (uint64_t)node.parent + is_root;
    uint32_t index = map_get(&tree->children, key, function);

    if (index != MAP_ABSENT)
        return index;
    if (!is_root && (tree->nodes.count >= NODES_MAX || tree->steps >= STEPS_MAX)) {
        tree->is_pruned = true;
        return parent;
    }
    tree->steps += node.depth;
    PUSH(tree->nodes, node);
    return *map_at(&tree->children, key, function) = (uint32_t)tree->nodes.count - 1;
}

static void on_enter(void *self, const struct thread *thread, struct call *call)
{
    struct call_tree *tree = &((struct call_trees *)self)->running;

    call->edge = NO_NODE;
    if (tree->weights)
        call->node =
            child_of(tree, thread, caller_of_call(call) ? call[-1].node : NO_NODE, call->function);
}

static void on_leave(void *self, const struct thread *thread, const struct call *call,
                     bool has_exit)
{
    struct call_tree *tree = &((struct call_trees *)self)->running;

    (void)has_exit;
    if (tree->weights)
        tree->nodes.items[call->node].self += thread->running - call->running - call->in_callees;
}

/* Few calls ever wait, so only those get a node. */
static void on_waited(void *self, struct thread *thread, uint64_t time)
{
    struct call_tree *tree = &((struct call_trees *)self)->blocked;
    struct call *calls = thread->calls.items;
    size_t depth = thread->calls.count;

    if (!tree->weights)
        return;
    while (depth && calls[depth - 1].edge == NO_NODE)
        depth--;
    for (; depth < thread->calls.count; depth++)
        calls[depth].edge =
            child_of(tree, thread, depth ? calls[depth - 1].edge : NO_NODE, calls[depth].function);
    tree->nodes.items[top_call(thread)->edge].self += time;
}

static void add_node(struct analysis *analysis, const struct call_tree *tree,
                     const struct call_node *node, const uint32_t *locations)
{
    struct stack stack = {.cpu = KPROF_ANY_CPU,
                          .amount = node->self,
                          .first = (uint32_t)analysis->steps.count,
                          .depth = node->depth};

    for (uint32_t step = 0; step < stack.depth; step++)
        PUSH(analysis->steps, 0);
    for (;; node = &tree->nodes.items[node->parent]) {
        analysis->steps.items[stack.first + node->depth - 1] = locations[node->function];
        if (node->depth == 1)
            break;
    }
    stack.task = analysis->account->first_task + node->parent;
    stack.thread = analysis->account->timeline->threads.items[node->parent]->id;
    PUSH(tree->weights->stacks, stack);
}

/* Frees the tree. */
static void add_tree(struct analysis *analysis, struct call_tree *tree, const uint32_t *locations)
{
    EACH (node, tree->nodes)
        if (node->self)
            add_node(analysis, tree, node, locations);
    if (tree->is_pruned)
        NOTE(analysis,
             "Lost: there are too many different stacks, so the %s time of the later ones is their "
             "callers'.",
             tree->weights->measure->name);
    free(tree->nodes.items);
    map_free(&tree->children);
}

void add_call_stacks(struct analysis *analysis)
{
    struct account *account = analysis->account;
    struct call_trees trees = {.running.weights = weights_from(analysis, MEASURE_RUNNING),
                               .blocked.weights = weights_from(analysis, MEASURE_BLOCKED)};
    uint32_t *locations = allocate(account->functions.count, sizeof *locations);

    timeline_replay(account->timeline,
                    (struct listener){on_enter, on_leave, .waited = on_waited, .self = &trees});
    for (uint32_t index = 0; index < account->functions.count; index++)
        locations[index] = resolve_whole_function(analysis->resolver, index);
    add_tree(analysis, &trees.running, locations);
    add_tree(analysis, &trees.blocked, locations);
    free(locations);
}

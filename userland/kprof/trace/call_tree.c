#include "call_tree.h"

#define NODES_MAX (1u << 20)
#define STEPS_MAX (1u << 25)

uint32_t call_tree_enter(struct call_tree *tree, const struct thread *thread,
                         const struct call *call)
{
    const struct call *caller = caller_of_call(call);
    struct call_node node = {.parent = caller ? caller->node : thread->index,
                             .function = call->function,
                             .depth = caller ? tree->nodes.items[caller->node].depth + 1 : 1};
    uint64_t key = 2 * (uint64_t)node.parent + !caller;
    uint32_t index = map_get(&tree->children, key, node.function);

    if (index != MAP_ABSENT)
        return index;
    if (caller && (tree->nodes.count >= NODES_MAX || tree->steps >= STEPS_MAX)) {
        tree->is_pruned = true;
        return caller->node;
    }
    tree->steps += node.depth;
    PUSH(tree->nodes, node);
    return *map_at(&tree->children, key, node.function) = (uint32_t)tree->nodes.count - 1;
}

static uint32_t location_of(struct resolver *resolver, uint32_t index)
{
    const struct function *function = &resolver->analysis->functions.items[index];
    unsigned count;

    return function->image == NO_IMAGE
               ? resolve_marker_location(resolver, function->name)
               : resolve_locations(resolver, function->image, function->address, &count);
}

static void add_node(struct analysis *analysis, const struct call_tree *tree,
                     const struct call_node *node, const uint32_t *locations)
{
    struct trace trace = {.cpu = KPROF_ANY_CPU,
                          .ticks = node->self,
                          .first = (uint32_t)analysis->steps.count,
                          .depth = node->depth};

    for (uint32_t step = 0; step < trace.depth; step++)
        PUSH(analysis->steps, 0);
    for (;; node = &tree->nodes.items[node->parent]) {
        analysis->steps.items[trace.first + node->depth - 1] = locations[node->function];
        if (node->depth == 1)
            break;
    }
    trace.process = node->parent;
    trace.thread = trace_thread(analysis, trace.process)->id;
    PUSH(analysis->traces, trace);
}

void add_stacks(struct resolver *resolver, const struct call_tree *tree)
{
    struct analysis *analysis = resolver->analysis;
    uint32_t count = (uint32_t)analysis->functions.count;
    uint32_t *locations = allocate(count, sizeof *locations);

    for (uint32_t index = 0; index < count; index++) {
        uint64_t self = analysis->functions.items[index].self;

        locations[index] = location_of(resolver, index);
        if (!tree && self) {
            PUSH(analysis->traces, (struct trace){KPROF_ANY_CPU, NO_PROCESS, 0, self,
                                                  (uint32_t)analysis->steps.count, 1});
            PUSH(analysis->steps, locations[index]);
        }
    }
    for (size_t index = 0; tree && index < tree->nodes.count; index++)
        if (tree->nodes.items[index].self)
            add_node(analysis, tree, &tree->nodes.items[index], locations);
    if (tree && tree->is_pruned)
        PUSH(analysis->notes, format_text("Lost: there are too many different stacks, so the time "
                                          "of the later ones is their callers'."));
    free(locations);
}

void call_tree_free(struct call_tree *tree)
{
    free(tree->nodes.items);
    map_free(&tree->children);
}

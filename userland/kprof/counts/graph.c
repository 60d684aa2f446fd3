/* Sums stacks and arcs by function and by pair of functions. */
#include "../base/progress.h"
#include "counts.h"

struct graph_builder {
    struct analysis *analysis;
    struct map edges;
};

static uint32_t edge_between(struct graph_builder *builder, uint32_t caller, uint32_t callee)
{
    uint32_t *edge = map_at(&builder->edges, caller, callee);

    if (*edge == MAP_ABSENT) {
        *edge = (uint32_t)builder->analysis->edges.count;
        PUSH(builder->analysis->edges, (struct edge){.caller = caller, .callee = callee});
    }
    return *edge;
}

static void add_arcs(struct graph_builder *builder)
{
    struct analysis *analysis = builder->analysis;
    const struct profile *profile = analysis->profile;
    struct map pairs = pairs_in_stacks(analysis);

    EACH (arc, profile->arcs) {
        struct call_pair pair = resolve_arc(analysis, arc);
        struct function *callee = &analysis->functions.items[pair.callee];
        uint64_t *calls = pair.caller == pair.callee ? &callee->recursive_calls : &callee->calls;
        uint32_t edge;

        progress("naming calls", (size_t)(arc - profile->arcs.items), profile->arcs.count);
        if (!is_pair_kept(analysis, &pairs, pair))
            continue;
        edge = edge_between(builder, pair.caller, pair.callee);
        *calls = add_counts(*calls, arc->calls);
        analysis->edges.items[edge].calls =
            add_counts(analysis->edges.items[edge].calls, arc->calls);
    }
    map_free(&pairs);
}

/* A function that is on a stack several times gets its amount once, through its outermost call. */
static void add_stacks(struct graph_builder *builder)
{
    struct analysis *analysis = builder->analysis;
    const struct stack **last_seen = allocate(analysis->functions.count, sizeof(struct stack *));

    EACH (stack, analysis->shown->stacks) {
        uint32_t caller = NO_FUNCTION;

        progress("summing stacks", (size_t)(stack - analysis->shown->stacks.items),
                 analysis->shown->stacks.count);
        for (uint32_t step = 0; step < stack->depth; step++) {
            uint32_t callee = stack_step(analysis, stack, step)->function;
            double amount = last_seen[callee] == stack ? 0 : (double)stack->amount;

            if (last_seen[callee] != stack)
                add_bills(&analysis->functions.items[callee].bills, stack->bills);
            last_seen[callee] = stack;
            analysis->functions.items[callee].total += amount;
            if (caller != NO_FUNCTION) {
                uint32_t index = edge_between(builder, caller, callee);

                analysis->edges.items[index].amount += amount;
            }
            caller = callee;
        }
        analysis->functions.items[caller].self =
            add_counts(analysis->functions.items[caller].self, stack->amount);
    }
    free(last_seen);
}

static void hide_unused_functions(struct analysis *analysis)
{
    EACH (function, analysis->functions)
        function->is_hidden =
            function->total == 0 && !filter_keeps(&analysis->options.filter, function->matches);
    EACH (edge, analysis->edges)
        analysis->functions.items[edge->caller].is_hidden =
            analysis->functions.items[edge->callee].is_hidden = false;
}

void build_graph(struct analysis *analysis)
{
    struct graph_builder builder = {.analysis = analysis};

    EACH (block, analysis->profile->blocks)
        resolve_function(analysis->resolver, block->image, block->address);
    /* Calls say nothing of a bill's callers, and would bury them. */
    if (!shows_bills(analysis->shown) || analysis->options.all_measures)
        add_arcs(&builder);
    add_stacks(&builder);
    if (is_filtered(analysis))
        hide_unused_functions(analysis);
    map_free(&builder.edges);
}

/* Sums traces and arcs by function and by pair of functions. */
#include "../base/progress.h"
#include "../model/resolver.h"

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

static uint32_t caller_of(struct resolver *resolver, const struct arc *arc)
{
    static const char *const markers[KPROF_ORIGINS] = {[KPROF_FROM_USER] = "user",
                                                       [KPROF_FROM_TRAP] = "btrap",
                                                       [KPROF_FROM_INTERRUPT] = "bintr",
                                                       [KPROF_FROM_UNKNOWN] = "[outside]"};
    unsigned count;
    uint32_t first;

    if (arc->origin != KPROF_FROM_SITE)
        return resolve_marker(resolver, markers[arc->origin]);
    if (!resolver->options.inlines)
        return resolve_function(resolver, arc->site_image, arc->site);
    first = resolve_locations(resolver, arc->site_image, arc->site, &count);
    return resolver->analysis->locations.items[first + count - 1].function;
}

static void add_arcs(struct graph_builder *builder, struct resolver *resolver)
{
    struct analysis *analysis = builder->analysis;
    const struct profile *profile = analysis->profile;

    EACH (arc, profile->arcs) {
        uint32_t caller = caller_of(resolver, arc);
        uint32_t callee = resolve_function(resolver, arc->image, arc->callee);
        uint32_t edge = edge_between(builder, caller, callee);
        struct function *function = &analysis->functions.items[callee];
        uint64_t *calls = caller == callee ? &function->recursive_calls : &function->calls;

        progress("naming calls", (size_t)(arc - profile->arcs.items), profile->arcs.count);
        *calls = add_counts(*calls, arc->calls);
        analysis->edges.items[edge].calls =
            add_counts(analysis->edges.items[edge].calls, arc->calls);
    }
}

/* A function that is on a stack several times gets its ticks once, through its outermost call. */
static void add_traces(struct graph_builder *builder)
{
    struct analysis *analysis = builder->analysis;
    const struct trace **last_seen = allocate(analysis->functions.count, sizeof(struct trace *));

    EACH (trace, analysis->traces) {
        uint32_t caller = NO_FUNCTION;

        progress("summing stacks", (size_t)(trace - analysis->traces.items),
                 analysis->traces.count);
        for (uint32_t step = 0; step < trace->depth; step++) {
            uint32_t callee = trace_step(analysis, trace, step)->function;
            double ticks = last_seen[callee] == trace ? 0 : (double)trace->ticks;

            last_seen[callee] = trace;
            analysis->functions.items[callee].total += ticks;
            if (caller != NO_FUNCTION) {
                uint32_t index = edge_between(builder, caller, callee);

                analysis->edges.items[index].ticks += ticks;
            }
            caller = callee;
        }
        analysis->functions.items[caller].self =
            add_counts(analysis->functions.items[caller].self, trace->ticks);
    }
    free(last_seen);
}

void build_graph(struct resolver *resolver)
{
    struct graph_builder builder = {.analysis = resolver->analysis};

    EACH (block, resolver->analysis->profile->blocks)
        resolve_function(resolver, block->image, block->address);
    add_arcs(&builder, resolver);
    add_traces(&builder);
    map_free(&builder.edges);
}

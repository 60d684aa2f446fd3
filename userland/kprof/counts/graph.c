/* Sums traces and arcs by function and by pair of functions. */
#include "../base/progress.h"
#include "../model/resolver.h"

#define ARC_BATCH 32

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

/* In a large graph every lookup misses the cache, so each step is taken for a batch at a time. */
static void add_arc_batch(struct graph_builder *builder, struct resolver *resolver,
                          const struct arc *arcs, size_t count)
{
    struct analysis *analysis = builder->analysis;
    uint32_t callers[ARC_BATCH], callees[ARC_BATCH];

    for (size_t index = 0; index < count; index++) {
        resolve_prefetch(resolver, arcs[index].site_image, arcs[index].site);
        resolve_prefetch(resolver, arcs[index].image, arcs[index].callee);
    }
    for (size_t index = 0; index < count; index++) {
        callers[index] = caller_of(resolver, &arcs[index]);
        callees[index] = resolve_function(resolver, arcs[index].image, arcs[index].callee);
        map_prefetch(&builder->edges, callers[index], callees[index]);
        __builtin_prefetch(&analysis->functions.items[callees[index]].calls);
    }
    for (size_t index = 0; index < count; index++) {
        uint32_t edge = edge_between(builder, callers[index], callees[index]);
        struct function *function = &analysis->functions.items[callees[index]];
        uint64_t *calls =
            callers[index] == callees[index] ? &function->recursive_calls : &function->calls;

        *calls = add_counts(*calls, arcs[index].calls);
        analysis->edges.items[edge].calls =
            add_counts(analysis->edges.items[edge].calls, arcs[index].calls);
    }
}

static void add_arcs(struct graph_builder *builder, struct resolver *resolver)
{
    const struct profile *profile = builder->analysis->profile;

    for (size_t done = 0; done < profile->arcs.count; done += ARC_BATCH) {
        size_t left = profile->arcs.count - done;

        progress("naming calls", done, profile->arcs.count);
        add_arc_batch(builder, resolver, profile->arcs.items + done,
                      left < ARC_BATCH ? left : ARC_BATCH);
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

/* Which functions an arc joins, and whether a filter keeps it. */
#include "counts.h"

const char *origin_name(uint64_t origin, bool has_stubs)
{
    if (origin == KPROF_FROM_USER)
        return has_stubs ? "user" : "[user]";
    if (origin == KPROF_FROM_UNPLACED)
        return "[unplaced]";
    return origin == KPROF_FROM_TRAP        ? "btrap"
           : origin == KPROF_FROM_INTERRUPT ? "bintr"
                                            : "[outside]";
}

static uint32_t caller_of(struct resolver *resolver, const struct arc *arc)
{
    const struct profile *profile = resolver->analysis->profile;
    bool has_stubs = !(profile->run.flags & KPROF_RUN_EMULATED) ||
                     profile->images.items->markers[KPROF_MARKER_EINTR];
    unsigned count;
    uint32_t first;

    if (arc->origin != KPROF_FROM_SITE)
        return resolve_marker(resolver, origin_name(arc->origin, has_stubs));
    if (!resolver->analysis->options.inlines)
        return resolve_function(resolver, arc->site_image, arc->site);
    first = resolve_locations(resolver, arc->site_image, arc->site, &count);
    return resolver->analysis->locations.items[first + count - 1].function;
}

struct call_pair resolve_arc(struct analysis *analysis, const struct arc *arc)
{
    uint32_t caller = caller_of(analysis->resolver, arc);

    return (struct call_pair){caller,
                              resolve_function(analysis->resolver, arc->image, arc->callee)};
}

struct map pairs_in_stacks(const struct analysis *analysis)
{
    struct map pairs = {0};

    if (!analysis->options.filter.needed)
        return pairs;
    EACH (weights, analysis->weights)
        EACH (stack, weights->stacks)
            for (uint32_t step = 1; step < stack->depth; step++)
                *map_at(&pairs, stack_step(analysis, stack, step - 1)->function,
                        stack_step(analysis, stack, step)->function) = true;
    return pairs;
}

/* An arc is all that is known of its stacks, unless a sample has shown more. */
bool is_pair_kept(const struct analysis *analysis, const struct map *pairs, struct call_pair pair)
{
    const struct function *functions = analysis->functions.items;

    return !is_filtered(analysis) ||
           filter_keeps(&analysis->options.filter,
                        functions[pair.caller].matches | functions[pair.callee].matches) ||
           map_get(pairs, pair.caller, pair.callee) != MAP_ABSENT;
}

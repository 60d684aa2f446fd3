/* Applies a filter to the profile itself, for the formats that hold addresses and not names. */
#include "counts.h"

/* A bin that was shared among functions shrinks to the part of one. */
static struct sample kept_part(const struct analysis *analysis, const struct stack *stack)
{
    struct sample sample = analysis->profile->samples.items[stack->origin];

    if (sample.amount != stack->amount) {
        const struct location *place = stack_step(analysis, stack, 0);
        const struct function *function = &analysis->functions.items[place->function];
        uint64_t end = function->address + function->bytes;

        if (end > sample.address + sample.coarse_bytes)
            end = sample.address + sample.coarse_bytes;
        sample.address = place->address;
        sample.coarse_bytes = (uint32_t)(end - place->address);
        sample.amount = stack->amount;
    }
    return sample;
}

static void narrow_samples(struct profile *profile, const struct analysis *analysis)
{
    size_t count = profile->samples.count;
    __typeof__(profile->samples) kept = {0};

    EACH (weights, analysis->weights) {
        EACH (stack, weights->left_out)
            if (stack->origin >= count)
                profile->counters.items[stack->origin - count].value = 0;
        EACH (stack, weights->stacks)
            if (stack->origin < count)
                PUSH(kept, kept_part(analysis, stack));
    }
    free(profile->samples.items);
    profile->samples = kept;
}

void narrow_profile(struct profile *profile, struct analysis *analysis)
{
    struct map pairs = pairs_in_stacks(analysis);
    size_t arcs = 0, blocks = 0;

    narrow_samples(profile, analysis);
    EACH (arc, profile->arcs)
        if (is_pair_kept(analysis, &pairs, resolve_arc(analysis, arc)))
            profile->arcs.items[arcs++] = *arc;
    EACH (block, profile->blocks) {
        uint32_t function = resolve_function(analysis->resolver, block->image, block->address);

        if (!analysis->functions.items[function].is_hidden)
            profile->blocks.items[blocks++] = *block;
    }
    EACH (process, profile->processes)
        process->unstacked = 0;
    profile->buckets.count = 0;
    profile->arcs.count = arcs;
    profile->blocks.count = blocks;
    map_free(&pairs);
}

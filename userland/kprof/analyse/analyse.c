#include "analyse.h"

#include "../base/progress.h"
#include "../base/text.h"
#include "../counts/counts.h"
#include "../model/labels.h"
#include "../trace/account.h"

static void list_weights(struct analysis *analysis, uint32_t shown)
{
    const struct profile *profile = analysis->profile;

    PUSH(analysis->weights, (struct weights){.measure = &profile->measures.items[shown]});
    for (uint32_t index = 0; index < profile->measures.count; index++)
        if (analysis->options.all_measures && index != shown && is_measure_present(profile, index))
            PUSH(analysis->weights, (struct weights){.measure = &profile->measures.items[index]});
    analysis->shown = analysis->weights.items;
}

bool analyse(struct analysis *analysis, const struct profile *profile,
             struct elf_image *const *elves, uint32_t measure, struct analysis_options options)
{
    const char *refusal = NULL;

    *analysis = (struct analysis){.profile = profile, .elves = elves, .options = options};
    analysis->resolver = resolver_open(analysis);
    list_weights(analysis, measure);
    build_stacks(analysis);
    if (profile->recordings.count)
        refusal = account_trace(analysis);
    if (!is_from_trace(analysis->shown->measure)) {
        build_graph(analysis);
        if (!analysis->shown->has_stacks && !shows_bills(analysis->shown))
            estimate_totals(analysis);
    }
    separate_labels(analysis);
    if (refusal)
        warn("cannot follow the trace: %s", refusal);
    else
        diagnose(analysis);
    progress_end();
    return !refusal;
}

void analysis_free(struct analysis *analysis)
{
    account_free(analysis->account);
    resolver_close(analysis->resolver);
    EACH (weights, analysis->weights) {
        free(weights->stacks.items);
        free(weights->left_out.items);
        free(weights->by_cpu.items);
        free(weights->by_task.items);
        free(weights->flaws.items);
    }
    EACH (function, analysis->functions) {
        free(function->name);
        free(function->label);
        free(function->match_name);
        free(function->identity.rivals.items);
    }
    EACH (task, analysis->tasks) {
        free(task->name);
        free(task->label);
    }
    EACH (note, analysis->notes)
        free(*note);
    EACH (caveat, analysis->caveats)
        free(*caveat);
    free(analysis->caveats.items);
    free(analysis->weights.items);
    free(analysis->spreads);
    free(analysis->functions.items);
    free(analysis->locations.items);
    free(analysis->steps.items);
    free(analysis->tasks.items);
    free(analysis->edges.items);
    free(analysis->notes.items);
}

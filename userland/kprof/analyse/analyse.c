#include <inttypes.h>

#include "../base/progress.h"
#include "../base/text.h"
#include "../trace/account.h"

static void sum_counts(struct analysis *analysis, struct analysis_options options)
{
    struct resolver resolver;

    resolver_init(&resolver, analysis, options);
    build_traces(&resolver);
    build_graph(&resolver);
    resolver_free(&resolver);
    if (!analysis->has_stacks)
        estimate_totals(analysis);
}

bool analyse(struct analysis *analysis, const struct profile *profile,
             struct elf_image *const *elves, struct analysis_options options)
{
    const char *refusal = NULL;

    *analysis = (struct analysis){.profile = profile, .elves = elves};
    if (profile->recordings.count)
        refusal = account_trace(analysis, options);
    else
        sum_counts(analysis, options);
    if (refusal)
        warn("cannot follow the trace: %s", refusal);
    else
        diagnose(analysis);
    progress_end();
    return !refusal;
}

void analysis_free(struct analysis *analysis)
{
    account_free(analysis);
    EACH (function, analysis->functions)
        free(function->name);
    EACH (note, analysis->notes)
        free(*note);
    free(analysis->functions.items);
    free(analysis->locations.items);
    free(analysis->steps.items);
    free(analysis->traces.items);
    free(analysis->edges.items);
    free(analysis->notes.items);
}

const struct thread *trace_thread(const struct analysis *analysis, uint32_t index)
{
    return analysis->account->timeline->threads.items[index];
}

char *thread_label(const struct analysis *analysis, uint32_t index)
{
    const struct thread *thread = trace_thread(analysis, index);
    char id[24] = "", run[24] = "";

    if (thread->has_name)
        snprintf(id, sizeof id, " %" PRIu64, thread->id);
    if (analysis->profile->recordings.count > 1)
        snprintf(run, sizeof run, " (run %" PRIu32 ")", thread->run + 1);
    return format_text("%s%s%s", thread->name, id, run);
}

const char *process_name(const struct analysis *analysis, uint32_t process)
{
    const struct profile *profile = analysis->profile;

    if (process == NO_PROCESS || process == OTHER_PROCESSES)
        return process == NO_PROCESS ? NULL : "[other]";
    if (analysis->account)
        return trace_thread(analysis, process)->name;
    return profile->processes.items[process].name[0] ? profile->processes.items[process].name
                                                     : "[unnamed]";
}

const char *image_path(const struct analysis *analysis, uint32_t image)
{
    if (image == NO_IMAGE)
        return NULL;
    return analysis->elves[image] ? analysis->elves[image]->path
                                  : analysis->profile->images.items[image].name;
}

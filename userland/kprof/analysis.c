#include "progress.h"
#include "resolver.h"

void analyse(struct analysis *analysis, const struct profile *profile,
             struct elf_image *const *elves, struct analysis_options options)
{
    struct resolver resolver;

    *analysis = (struct analysis){.profile = profile, .elves = elves};
    resolver_init(&resolver, analysis, options);
    build_traces(&resolver);
    build_graph(&resolver);
    resolver_free(&resolver);
    if (!analysis->has_stacks)
        estimate_totals(analysis);
    diagnose(analysis);
    progress_end();
}

void analysis_free(struct analysis *analysis)
{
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

const char *process_name(const struct profile *profile, uint32_t process)
{
    if (process == NO_PROCESS || process == OTHER_PROCESSES)
        return process == NO_PROCESS ? NULL : "[other]";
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

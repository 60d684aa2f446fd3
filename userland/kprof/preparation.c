#include "preparation.h"

#include "base/text.h"
#include "counts/counts.h"
#include "counts/false_callers.h"
#include "input/combine.h"

static struct analysis_options options_for(const struct command *command)
{
    struct analysis_options options =
        command->format ? command->format->wants : (struct analysis_options){0};

    options.lines |= command->report.by == BY_LINE || command->verb == VERB_ANNOTATE;
    options.key_steps = command->report.by == BY_KEY && command->verb != VERB_REPORT &&
                        command->verb != VERB_ANNOTATE;
    options.inlines |= command->inlines;
    options.all_measures |= command->verb == VERB_INFO;
    /* A dump has no measure that is shown first, so there --measure says which one to keep. */
    options.all_measures &= command->verb != VERB_MERGE || !command->selection.measure;
    options.filter = command->filter;
    return options;
}

bool has_keys_if_needed(const struct command *command, const struct measure *measure)
{
    if (command->report.by == BY_KEY && !measure->key[0])
        warn("the measure %s has no keys; `kprof info` lists those that have", measure->name);
    return command->report.by != BY_KEY || measure->key[0];
}

bool analyse_measure(const struct command *command, struct profile *profile,
                     struct elf_image *const *elves, uint32_t measure, note_list notes,
                     struct analysis *analysis)
{
    struct analysis_options options = options_for(command);
    bool ok = measure != NO_MEASURE;

    analysis->profile = profile;
    /* A dump holds addresses, so merging needs names only for a filter. */
    if (ok && (command->verb != VERB_MERGE || options.filter.patterns.count)) {
        char *doubt = disown_false_calls(profile, elves);

        if (doubt)
            PUSH(notes, doubt);
        ok = analyse(analysis, profile, elves, measure, options);
    }
    EACH (note, notes)
        PUSH(analysis->notes, *note);
    free(notes.items);
    return ok;
}

void admit_damage(struct inputs *inputs, const struct analysis *analysis)
{
    if (analysis->is_damaged)
        warn("some of the trace's records are missing or malformed; using what is intact");
    inputs->is_damaged |= analysis->is_damaged;
}

bool prepare(const struct command *command, struct inputs *inputs, size_t first, size_t count,
             struct subject *subject, struct analysis *analysis)
{
    struct profile *profile = &subject->profile;
    struct selection selection = command->selection;
    note_list notes = {0};
    uint32_t measure;
    bool ok;

    if (!inputs_load(inputs, first, count, subject))
        return false;
    EACH (doubt, subject->doubts)
        PUSH(notes, format_text("%s", *doubt));
    selection.keeps_all = options_for(command).all_measures;
    measure = select_measure(profile, selection, &notes);
    if (measure != NO_MEASURE && !has_keys_if_needed(command, &profile->measures.items[measure]))
        measure = NO_MEASURE;
    ok = analyse_measure(command, profile, subject->elves, measure, notes, analysis);
    if (ok && is_filtered(analysis) && command->format && command->format->holds_addresses)
        narrow_profile(profile, analysis);
    if (ok && command->verb == VERB_MERGE)
        combine_equals(profile);
    admit_damage(inputs, analysis);
    return ok;
}

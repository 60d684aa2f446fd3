/* kprof: reads profiles, and reports on them or exports them. */
#include <errno.h>
#include <signal.h>
#include <string.h>

#include "base/text.h"
#include "command.h"
#include "counts/counts.h"
#include "counts/false_callers.h"
#include "destination.h"
#include "input/combine.h"
#include "input/content.h"
#include "unwind.h"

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

static bool has_keys_if_needed(const struct command *command, const struct measure *measure)
{
    if (command->report.by == BY_KEY && !measure->key[0])
        warn("the measure %s has no keys; `kprof info` lists those that have", measure->name);
    return command->report.by != BY_KEY || measure->key[0];
}

/* Loads `count` profiles from `first` on, and analyses the part of them that is wanted. */
static bool prepare(const struct command *command, struct inputs *inputs, size_t first,
                    size_t count, struct subject *subject, struct analysis *analysis)
{
    struct profile *profile = &subject->profile;
    struct analysis_options options = options_for(command);
    struct selection selection = command->selection;
    note_list notes = {0};
    uint32_t measure;
    bool ok;

    analysis->profile = profile;
    if (!inputs_load(inputs, first, count, subject))
        return false;
    EACH (doubt, subject->doubts)
        PUSH(notes, format_text("%s", *doubt));
    selection.keeps_all = options.all_measures;
    measure = select_measure(profile, selection, &notes);
    ok = measure != NO_MEASURE && has_keys_if_needed(command, &profile->measures.items[measure]);
    /* A dump holds addresses, so merging needs names only for a filter. */
    if (ok && (command->verb != VERB_MERGE || options.filter.patterns.count)) {
        char *doubt = disown_false_calls(profile, subject->elves);

        if (doubt)
            PUSH(notes, doubt);
        ok = analyse(analysis, profile, subject->elves, measure, options);
    }
    if (ok && is_filtered(analysis) && command->format && command->format->holds_addresses)
        narrow_profile(profile, analysis);
    if (ok && command->verb == VERB_MERGE)
        combine_equals(profile);
    EACH (note, notes)
        PUSH(analysis->notes, *note);
    free(notes.items);
    if (analysis->is_damaged)
        warn("some of the trace's records are missing or malformed; using what is intact");
    inputs->is_damaged |= analysis->is_damaged;
    return ok;
}

static bool act(const struct command *command, const struct analysis *analysis)
{
    if (command->format) {
        print_notes(stderr, analysis, "kprof: ");
        return save_result(command, analysis);
    }
    if (command->verb == VERB_ANNOTATE)
        return print_annotated(stdout, analysis, command->function, command->report.by == BY_KEY);
    if (command->verb == VERB_INFO)
        print_info(stdout, analysis);
    else
        (command->json ? print_json_report : print_report)(stdout, analysis, command->report);
    return true;
}

static enum exit_status run_on_sum(const struct command *command, struct inputs *inputs)
{
    struct subject subject = {0};
    struct analysis analysis = {0};
    bool ok = prepare(command, inputs, 0, inputs->profiles.count, &subject, &analysis) &&
              act(command, &analysis);

    analysis_free(&analysis);
    subject_free(&subject);
    return ok ? EXIT_COMPLETE : EXIT_FAILED;
}

static enum exit_status run_for_folder(const struct command *command, struct inputs *inputs)
{
    struct subject subject = {0};
    bool ok = inputs_load(inputs, 0, inputs->profiles.count, &subject) &&
              command->format->write_folder(command->output, &subject.profile, &inputs->is_damaged);

    subject_free(&subject);
    return ok ? EXIT_COMPLETE : EXIT_FAILED;
}

static enum exit_status judge(const struct comparison *comparison)
{
    /* An empty profile must not pass a check in CI. */
    if (comparison->options.fail_above >= 0 &&
        (!comparison->sides[0]->shown->total || !comparison->sides[1]->shown->total)) {
        warn("cannot apply --fail-above: one of the profiles has no samples or times");
        return EXIT_FAILED;
    }
    if (!is_above_threshold(comparison))
        return EXIT_COMPLETE;
    warn_of_growth(comparison);
    return EXIT_THRESHOLD;
}

static enum exit_status run_diff(const struct command *command, struct inputs *inputs)
{
    struct subject sides[2] = {0};
    struct analysis analyses[2] = {0};
    struct comparison comparison = {0};
    enum exit_status status = EXIT_FAILED;
    size_t old = split_for_diff(inputs);

    if (old && prepare(command, inputs, 0, old, &sides[0], &analyses[0]) &&
        prepare(command, inputs, old, inputs->profiles.count - old, &sides[1], &analyses[1]) &&
        compare_profiles(&comparison, &analyses[0], &analyses[1], command->diff)) {
        (command->json ? print_json_diff : print_diff)(stdout, &comparison, command->report.top);
        status = judge(&comparison);
    }
    comparison_free(&comparison);
    for (int side = 0; side < 2; side++) {
        analysis_free(&analyses[side]);
        subject_free(&sides[side]);
    }
    return status;
}

static bool are_profiles_usable(const struct command *command, const struct inputs *inputs)
{
    bool is_diff = command->verb == VERB_DIFF;
    size_t count = inputs->profiles.count, wanted = inputs->wanted_dumps.count, logs = 0;

    EACH (input, inputs->profiles)
        logs += input->kind == SOURCE_FOUND_DUMP;
    if (is_diff ? count != 2 && (count != 1 || wanted != 2) : count == 0) {
        warn("give %s: a dump, as from `kgmon -P`, a console log, a memory image or a gmon.out",
             is_diff ? "two profiles" : "a profile");
        return false;
    }
    EACH (number, inputs->wanted_dumps) {
        if (!logs && *number > 1 && *number != ALL_DUMPS) {
            warn("--dump needs a console log or a memory image; other files hold one profile each");
            return false;
        }
    }
    if (!is_diff && wanted > 1 && logs > 1) {
        warn("with more than one log, it is not clear which each --dump is for; save each log's "
             "dumps with `kprof merge` first");
        return false;
    }
    return true;
}

/* A long run must not end in finding that its profile cannot be saved. */
static enum exit_status run_record(const struct command *command, struct inputs *inputs)
{
    const char *kernel = *command->files ? NULL : kernel_of_qemu(command->record.qemu);
    struct profile profile = {0};
    bool ok;

    if (kernel && content_of(kernel) == CONTENT_OTHER) {
        warn("%s is not an ELF file; name the kernel's ELF file before --", kernel);
        return EXIT_FAILED;
    }
    if (kernel && !inputs_add(inputs, kernel))
        return EXIT_FAILED;
    if (inputs->profiles.count) {
        warn("%s is a profile; record takes only ELF files", inputs->profiles.items->path);
        return EXIT_USAGE;
    }
    ok = may_replace(command) && can_write(command) &&
         record_profile(&command->record, inputs, &profile) &&
         save_result(command, &(struct analysis){.profile = &profile});
    if (ok && !command->record.is_quiet)
        warn("wrote %s; next: kprof report %s %s", command->output, command->output,
             inputs->elves.items[0]->path);
    profile_free(&profile);
    return ok ? EXIT_COMPLETE : EXIT_FAILED;
}

static enum exit_status watch(const struct command *command, struct inputs *inputs)
{
    if (inputs->profiles.count) {
        warn("%s is a profile; after its source, top takes only ELF files",
             inputs->profiles.items->path);
        return EXIT_USAGE;
    }
    return run_top(&command->top, inputs) ? EXIT_COMPLETE : EXIT_FAILED;
}

static enum exit_status run(const struct command *command, struct inputs *inputs)
{
    if (command->verb == VERB_UNWIND)
        return fill_unwind_table(*command->files, command->is_quiet) ? EXIT_COMPLETE : EXIT_FAILED;
    for (char **path = command->files; *path; path++)
        if (!inputs_add(inputs, *path))
            return EXIT_FAILED;
    if (command->verb == VERB_RECORD)
        return run_record(command, inputs);
    if (command->verb == VERB_TOP)
        return watch(command, inputs);
    if (!are_profiles_usable(command, inputs))
        return EXIT_USAGE;
    if (command->verb != VERB_DIFF && !split_for_sum(inputs))
        return EXIT_FAILED;
    if (command->format && command->format->write_folder)
        return run_for_folder(command, inputs);
    if (command->format && !may_replace(command))
        return EXIT_FAILED;
    return command->verb == VERB_DIFF ? run_diff(command, inputs) : run_on_sum(command, inputs);
}

int main(int argc, char **argv)
{
    static char buffer[1 << 16];
    struct inputs inputs = {0};
    struct command command = parse_command(argc, argv, &inputs);
    enum exit_status status;

    /* libdw would otherwise ask a server for missing debugging files. */
    unsetenv("DEBUGINFOD_URLS");
    /* A limit on file size is then an error like a full disk, and no temporary file is left. */
    signal(SIGXFSZ, SIG_IGN);
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    status = run(&command, &inputs);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        warn("cannot write standard output: %s", strerror(errno));
        status = EXIT_FAILED;
    }
    if (status == EXIT_COMPLETE && inputs.is_damaged)
        status = EXIT_DAMAGED;
    inputs_free(&inputs);
    filter_free(&command.filter);
    return (int)status;
}

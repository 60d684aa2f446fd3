/* kprof: reads profiles, and reports on them or exports them. */
#include <errno.h>
#include <signal.h>
#include <string.h>

#include "base/text.h"
#include "command.h"
#include "destination.h"
#include "flame.h"
#include "input/content.h"
#include "preparation.h"
#include "unwind.h"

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
    bool is_diff = compares_two(command);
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
    if (!compares_two(command) && !split_for_sum(inputs))
        return EXIT_FAILED;
    if (command->format && command->format->write_folder)
        return run_for_folder(command, inputs);
    if (command->format && !may_replace(command))
        return EXIT_FAILED;
    if (command->verb == VERB_FLAME)
        return make_flame(command, inputs) ? EXIT_COMPLETE : EXIT_FAILED;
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

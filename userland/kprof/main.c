/* kprof: reads profiles, and reports on them or exports them. */
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "../profile/gmon/gmon_write.h"
#include "../profile/output.h"
#include "base/text.h"
#include "command.h"
#include "export/gcda.h"
#include "export/writers.h"

static const char *export_gmon(FILE *file, const struct profile *profile, const char *name)
{
    struct gmon_omissions omitted;
    const char *problem;
    uint32_t image = KERNEL_IMAGE;

    while (name && image < profile->images.count &&
           strcmp(profile->images.items[image].name, name) != 0)
        image++;
    if (image == profile->images.count)
        return "the profile has no image of that name; `kprof info` lists them";
    problem = gmon_write(file, profile, image, ALL_CPUS, &omitted);
    if (omitted.ticks || omitted.calls)
        warn("left out %" PRIu64 " %s and %" PRIu64 " calls that have no symbol in that image",
             omitted.ticks, tick_unit(profile), omitted.calls);
    return problem;
}

static const char *export_events(FILE *file, const struct command *command,
                                 const struct analysis *analysis)
{
    if (!analysis->account)
        return "this format needs a trace, as from `kgmon -t`";
    if (!analysis->profile->rate_hz)
        return "the cycle rate is unknown; set cycles_hz in the kernel's kprof_config";
    if (command->format == FORMAT_CHROME)
        return write_chrome(file, analysis);
    return write_dmtrace(file, analysis, command->tick_ns ? command->tick_ns : DMTRACE_TICK_NS);
}

/* Returns null, or why there is no result. */
static const char *write_result(FILE *file, const struct command *command,
                                const struct analysis *analysis)
{
    static void (*const writers[FORMATS])(FILE *, const struct analysis *) = {
        [FORMAT_FOLDED] = write_folded,
        [FORMAT_CALLGRIND] = write_callgrind,
        [FORMAT_PPROF] = write_pprof,
        [FORMAT_DOT] = write_dot};

    if (command->verb == VERB_MERGE)
        return profile_write_dump(file, analysis->profile);
    if (command->verb == VERB_EXPORT && command->format == FORMAT_GMON)
        return export_gmon(file, analysis->profile, command->image);
    if (command->format == FORMAT_CHROME || command->format == FORMAT_DMTRACE)
        return export_events(file, command, analysis);
    (command->verb == VERB_FLAME ? write_flame : writers[command->format])(file, analysis);
    return NULL;
}

static bool save_result(const struct command *command, const struct analysis *analysis)
{
    struct output output;
    const char *problem = NULL;

    if (strcmp(command->output, "-") == 0) {
        problem = write_result(stdout, command, analysis);
    } else if (output_open(&output, command->output, 0666) &&
               (problem = write_result(output.file, command, analysis))) {
        output_discard(&output);
    } else if (!output.file || !output_commit(&output)) {
        problem = strerror(errno);
    }
    if (problem)
        warn("cannot write %s: %s", command->output, problem);
    return !problem;
}

static struct analysis_options options_for(const struct command *command)
{
    return (struct analysis_options){
        .lines = command->report.by == BY_LINE || command->format == FORMAT_CALLGRIND ||
                 command->format == FORMAT_PPROF,
        .inlines = command->inlines || command->format == FORMAT_PPROF,
        .stacks = command->verb == VERB_FLAME || command->format == FORMAT_FOLDED ||
                  command->format == FORMAT_CALLGRIND || command->format == FORMAT_PPROF,
    };
}

/* Loads `count` profiles from `first` on, and analyses the part of them that is wanted. */
static bool prepare(const struct command *command, struct inputs *inputs, size_t first,
                    size_t count, struct subject *subject, struct analysis *analysis)
{
    char *note = NULL;
    bool ok;

    analysis->profile = &subject->profile;
    if (!inputs_load(inputs, first, count, subject))
        return false;
    /* A dump holds addresses, so merging needs no names. It drops a trace only when told to. */
    if (command->verb == VERB_MERGE)
        return command->part == PARTS || keep_part(&subject->profile, command->part, NULL);
    ok = keep_part(&subject->profile, command->format == FORMAT_GMON ? PART_COUNTS : command->part,
                   &note) &&
         analyse(analysis, &subject->profile, subject->elves, options_for(command));
    if (note)
        PUSH(analysis->notes, note);
    if (analysis->is_damaged)
        warn("some of the trace's records are missing or malformed; using what is intact");
    inputs->is_damaged |= analysis->is_damaged;
    return ok;
}

static bool act(const struct command *command, const struct analysis *analysis)
{
    switch (command->verb) {
    case VERB_REPORT:
        (command->json ? print_json_report : print_report)(stdout, analysis, command->report);
        return true;
    case VERB_INFO:
        print_info(stdout, analysis);
        return true;
    case VERB_ANNOTATE:
        return print_annotated(stdout, analysis, command->function);
    default:
        print_notes(stderr, analysis, "kprof: ");
        return save_result(command, analysis);
    }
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

static enum exit_status run_gcda(const struct command *command, struct inputs *inputs)
{
    struct subject subject = {0};
    bool ok = inputs_load(inputs, 0, inputs->profiles.count, &subject) &&
              export_gcda(command->output, &subject.profile, &inputs->is_damaged);
    uint64_t dropped = profile_counter(&subject.profile, ALL_CPUS, KPROF_VALUES_DROPPED);

    if (dropped)
        warn("Lost: %" PRIu64 " %s.", dropped, loss_explanation(KPROF_VALUES_DROPPED));
    subject_free(&subject);
    return ok ? EXIT_COMPLETE : EXIT_FAILED;
}

static enum exit_status run_diff(const struct command *command, struct inputs *inputs)
{
    struct subject sides[2] = {0};
    struct analysis analyses[2] = {0};
    enum exit_status status = EXIT_FAILED;

    if (prepare(command, inputs, 0, 1, &sides[0], &analyses[0]) &&
        prepare(command, inputs, 1, 1, &sides[1], &analyses[1])) {
        double growth = print_diff(stdout, &analyses[0], &analyses[1], command->report.top);

        status = command->fail_above >= 0 && growth > command->fail_above ? EXIT_THRESHOLD
                                                                          : EXIT_COMPLETE;
        if (status == EXIT_THRESHOLD)
            warn("a function's share grew by %.2f points, more than %g", growth,
                 command->fail_above);
        /* An empty profile must not pass a check in CI. */
        if (command->fail_above >= 0 && (!analyses[0].ticks || !analyses[1].ticks)) {
            warn("cannot apply --fail-above: one of the profiles has no samples or times");
            status = EXIT_FAILED;
        }
    }
    for (int side = 0; side < 2; side++) {
        analysis_free(&analyses[side]);
        subject_free(&sides[side]);
    }
    return status;
}

static bool has_found_dump(const struct inputs *inputs)
{
    EACH (input, inputs->profiles)
        if (input->kind == SOURCE_FOUND_DUMP)
            return true;
    return false;
}

static enum exit_status run(const struct command *command, struct inputs *inputs)
{
    for (char **path = command->files; *path; path++)
        if (!inputs_add(inputs, *path))
            return EXIT_FAILED;
    if (command->verb == VERB_DIFF ? inputs->profiles.count != 2 : inputs->profiles.count == 0) {
        warn("give %s: a dump, as from `kgmon -P`, a console log, a memory image or a gmon.out",
             command->verb == VERB_DIFF ? "two profiles" : "a profile");
        return EXIT_USAGE;
    }
    if (inputs->wanted_dump > 1 && !has_found_dump(inputs)) {
        warn("--dump needs a console log or a memory image; other files hold one profile each");
        return EXIT_USAGE;
    }
    if (command->format == FORMAT_GCDA)
        return run_gcda(command, inputs);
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
    return (int)status;
}

#include "command.h"

#include <getopt.h>
#include <kprof/base.h>
#include <string.h>

#include "base/text.h"

#define HELP_OUTPUT "  -o, --output FILE   where to write; - is standard output\n"
#define HELP_INLINE "  --inline            show inlined functions as frames of their own\n"
#define HELP_TOP "  --top N             only the first N rows\n"

static const char *const verb_names[VERBS] = {"report", "flame", "annotate", "diff",
                                              "merge",  "info",  "export"};
static const char *const format_names[FORMATS] = {"gmon", "folded", "callgrind", "pprof",
                                                  "dot",  "chrome", "dmtrace",   "gcda"};
static const char *const part_names[PARTS] = {"counts", "trace"};

static const struct verb_help {
    const char *arguments, *summary;
    const char *letters; /* of the options that it takes, beyond those that all take */
    const char *options;
} verbs[VERBS] = {
    {"FILE...", "print the flat profile and the call graph", "bljnt",
     "  --by KIND           function (the default), line, image, process, thread or cpu\n"
     "  --flat              leave the call graph out\n"
     "  --json              print JSON\n" HELP_INLINE HELP_TOP},
    {"-o OUT.html FILE...", "write a flame graph, as one HTML file", "on", HELP_OUTPUT HELP_INLINE},
    {"FUNCTION FILE...", "print a function's lines and instructions with their counts", "", ""},
    {"OLD NEW ELF...", "compare two profiles", "at",
     "  --fail-above PCT    exit 4 if a function's share grows, beyond the noise, by more "
     "points\n" HELP_TOP},
    {"-o OUT FILE...", "write the sum of profiles as one dump", "o", HELP_OUTPUT},
    {"FILE...", "say what a profile holds", "", ""},
    {"--format FORMAT -o OUT FILE...", "write a profile for another tool", "oinfk",
     "  --format FORMAT     gmon, folded, callgrind, pprof or dot; of a trace, chrome or dmtrace "
     "too;\n"
     "                      of coverage, gcda, for which OUT is a folder\n"
     "  --tick NS           for dmtrace: the unit of its times, instead of 1000 nanoseconds\n"
     "  --image NAME        for gmon: this module or program, not the kernel\n" HELP_OUTPUT
         HELP_INLINE},
};

static const struct option long_options[] = {
    {"by", required_argument, NULL, 'b'},     {"flat", no_argument, NULL, 'l'},
    {"json", no_argument, NULL, 'j'},         {"inline", no_argument, NULL, 'n'},
    {"top", required_argument, NULL, 't'},    {"output", required_argument, NULL, 'o'},
    {"format", required_argument, NULL, 'f'}, {"image", required_argument, NULL, 'i'},
    {"search", required_argument, NULL, 'I'}, {"fail-above", required_argument, NULL, 'a'},
    {"use", required_argument, NULL, 'u'},    {"tick", required_argument, NULL, 'k'},
    {"help", no_argument, NULL, 'h'},         {"version", no_argument, NULL, 'V'},
    {"dump", required_argument, NULL, 'd'},   {NULL, 0, NULL, 0},
};

static const char about_files[] =
    "FILE... are dumps, console logs, memory images, gmon.out files and ELF files, in any order.\n"
    "Profiles are summed.\n";

static _Noreturn void general_help(FILE *file, int status)
{
    fputs("usage: kprof VERB [OPTION...] FILE...\n\n", file);
    for (int verb = 0; verb < VERBS; verb++)
        fprintf(file, "  %-10s%s\n", verb_names[verb], verbs[verb].summary);
    fprintf(file, "\n%s`kprof VERB --help` lists the options.\n", about_files);
    exit(status);
}

static _Noreturn void verb_help(enum verb verb)
{
    printf("usage: kprof %s [OPTION...] %s\n\nTo %s.\n%s\n%s"
           "  -I, --search DIR    look for ELF files there too, not just beside the profile\n"
           "  --dump N            of several dumps in a log or memory image, the Nth from 1\n"
           "  --use PART          counts or trace, of profiles that hold both\n",
           verb_names[verb], verbs[verb].arguments, verbs[verb].summary, about_files,
           verbs[verb].options);
    exit(EXIT_COMPLETE);
}

static _Noreturn void print_version(void)
{
    exit(puts("kprof " KPROF_VERSION) < 0 || fflush(stdout) != 0);
}

static _Noreturn void misuse(enum verb verb, const char *problem, const char *detail)
{
    warn("%s%s; see `kprof %s --help`", problem, detail, verb_names[verb]);
    exit(EXIT_USAGE);
}

/* Returns `count` if it is none of them. */
static int find_name(const char *const *names, int count, const char *name)
{
    int index = 0;

    while (index < count && strcmp(names[index], name) != 0)
        index++;
    return index;
}

static double parse_amount(enum verb verb, const char *text)
{
    char *end;
    double amount = strtod(text, &end);

    if (end == text || (*end && strcmp(end, "%") != 0) || !(amount >= 0 && amount < 1e15))
        misuse(verb, "not a number of zero or more: ", text);
    return amount;
}

static uint64_t parse_count(enum verb verb, const char *text, const char *problem)
{
    uint64_t count = text[strspn(text, "0123456789")] ? 0 : (uint64_t)parse_amount(verb, text);

    if (!count)
        misuse(verb, problem, text);
    return count;
}

static void apply_option(struct command *command, int letter)
{
    switch (letter) {
    case 'b':
        command->report.by = (enum grouping)find_name(grouping_names, GROUPINGS, optarg);
        if (command->report.by == GROUPINGS)
            misuse(command->verb, "cannot group by ", optarg);
        break;
    case 'f':
        command->format = (enum format)find_name(format_names, FORMATS, optarg);
        if (command->format == FORMATS)
            misuse(command->verb, "unknown format ", optarg);
        break;
    case 'u':
        command->part = (enum part)find_name(part_names, PARTS, optarg);
        if (command->part == PARTS)
            misuse(command->verb, "--use takes counts or trace, not ", optarg);
        break;
    case 'k':
        command->tick_ns =
            parse_count(command->verb, optarg, "--tick takes a whole number of nanoseconds, not ");
        break;
    case 'l':
        command->report.flat = true;
        break;
    case 'j':
        command->json = true;
        break;
    case 'n':
        command->inlines = true;
        break;
    case 't':
        command->report.top = (size_t)parse_amount(command->verb, optarg);
        break;
    case 'a':
        command->fail_above = parse_amount(command->verb, optarg);
        break;
    case 'i':
        command->image = optarg;
        break;
    default:
        command->output = optarg;
    }
}

static void check_complete(struct command *command)
{
    if (command->verb == VERB_ANNOTATE && *command->files)
        command->function = *command->files++;
    if (command->verb == VERB_EXPORT && command->format == FORMATS)
        misuse(command->verb, "--format is missing", "");
    if (command->image && command->format != FORMAT_GMON)
        misuse(command->verb, "--image needs --format gmon", "");
    if (command->tick_ns && command->format != FORMAT_DMTRACE)
        misuse(command->verb, "--tick needs --format dmtrace", "");
    if (command->part == PART_TRACE && command->format == FORMAT_GMON)
        misuse(command->verb, "--format gmon holds counts, not a trace", "");
    if (strchr(verbs[command->verb].letters, 'o') && !command->output)
        misuse(command->verb, "-o is missing", "");
    if (command->format == FORMAT_GCDA &&
        (!command->output || !*command->output || !strcmp(command->output, "-")))
        misuse(command->verb, "--format gcda needs a folder after -o", "");
    if (!*command->files)
        misuse(command->verb, "no file was given", "");
}

static const char *long_name(int letter)
{
    const struct option *option = long_options;

    while (option->val != letter)
        option++;
    return option->name;
}

struct command parse_command(int argc, char **argv, struct inputs *inputs)
{
    struct command command = {
        .format = FORMATS, .part = PARTS, .report.top = SIZE_MAX, .fail_above = -1};
    int letter;

    if (argc < 2)
        general_help(stderr, EXIT_USAGE);
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
        strcmp(argv[1], "help") == 0)
        general_help(stdout, EXIT_COMPLETE);
    if (strcmp(argv[1], "--version") == 0)
        print_version();
    command.verb = (enum verb)find_name(verb_names, VERBS, argv[1]);
    if (command.verb == VERBS) {
        warn("unknown verb %s", argv[1]);
        general_help(stderr, EXIT_USAGE);
    }
    while ((letter = getopt_long(argc - 1, argv + 1, ":o:I:h", long_options, NULL)) != -1) {
        if (letter == 'h')
            verb_help(command.verb);
        else if (letter == 'V')
            print_version();
        else if (letter == 'I')
            PUSH(inputs->search, optarg);
        else if (letter == 'd')
            inputs->wanted_dump =
                (size_t)parse_count(command.verb, optarg, "--dump takes a number from 1, not ");
        else if (letter == '?' || letter == ':')
            misuse(command.verb, letter == '?' ? "unknown option " : "a value is missing after ",
                   argv[optind]);
        else if (letter != 'u' && !strchr(verbs[command.verb].letters, letter))
            misuse(command.verb, "this verb takes no --", long_name(letter));
        else
            apply_option(&command, letter);
    }
    command.files = argv + 1 + optind;
    check_complete(&command);
    return command;
}

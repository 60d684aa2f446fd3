#include "command.h"

#include <getopt.h>
#include <kprof/base.h>
#include <math.h>
#include <string.h>

#include "base/text.h"

#define TOP_ROWS 20

static const struct option long_options[] = {
    {"by", required_argument, NULL, 'b'},
    {"flat", no_argument, NULL, 'l'},
    {"json", no_argument, NULL, 'j'},
    {"inline", no_argument, NULL, 'n'},
    {"top", required_argument, NULL, 't'},
    {"output", required_argument, NULL, 'o'},
    {"format", required_argument, NULL, 'f'},
    {"image", required_argument, NULL, 'i'},
    {"search", required_argument, NULL, 'I'},
    {"fail-above", required_argument, NULL, 'a'},
    {"absolute", no_argument, NULL, 'A'},
    {"total", no_argument, NULL, 'T'},
    {"use", required_argument, NULL, 'u'},
    {"tick", required_argument, NULL, 'k'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},
    {"dump", required_argument, NULL, 'd'},
    {"measure", required_argument, NULL, 'm'},
    {"focus", required_argument, NULL, 'F'},
    {"ignore", required_argument, NULL, 'G'},
    {"from", required_argument, NULL, 'B'},
    {"until", required_argument, NULL, 'U'},
    {"seconds", required_argument, NULL, 's'},
    {"quiet", no_argument, NULL, 'q'},
    {"once", no_argument, NULL, '1'},
    {"baud", required_argument, NULL, 'D'},
    {"base", required_argument, NULL, 'P'},
    {"no-source", no_argument, NULL, 'N'},
    /* Abbreviations that release 1.0 took, and that newer options would make ambiguous. */
    {"b", required_argument, NULL, 'b'},
    {"o", required_argument, NULL, 'o'},
    {"fo", required_argument, NULL, 'f'},
    {"s", required_argument, NULL, 'I'},
    {"se", required_argument, NULL, 'I'},
    {"to", required_argument, NULL, 't'},
    {"u", required_argument, NULL, 'u'},
    {NULL, 0, NULL, 0},
};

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

static const struct format *find_format(enum verb verb, const char *name)
{
    for (size_t index = 0; export_formats[index]; index++)
        if (strcmp(export_formats[index]->name, name) == 0)
            return export_formats[index];
    misuse(verb, "unknown format ", name);
}

static void add_pattern(struct command *command, unsigned kind)
{
    char *problem = filter_add(&command->filter, optarg, kind);

    if (problem)
        misuse(command->verb, problem, "");
}

static size_t parse_dump_number(enum verb verb)
{
    return strcmp(optarg, "all") == 0
               ? ALL_DUMPS
               : parse_count(verb, optarg, "--dump takes a number from 1, or all, not ");
}

/* A sum takes each dump once. Those of a comparison are one for each side. */
static void check_dump_numbers(const struct command *command, struct inputs *inputs)
{
    size_t *numbers = inputs->wanted_dumps.items, kept = 0;

    if (compares_two(command) && inputs->wanted_dumps.count > 2)
        misuse(command->verb,
               format_text("%s takes one --dump for OLD and one for NEW, and was also given ",
                           command->base ? "--base" : "diff"),
               numbers[2] == ALL_DUMPS ? "all" : format_text("%zu", numbers[2]));
    if (compares_two(command))
        return;
    EACH (number, inputs->wanted_dumps) {
        size_t index = 0;

        while (index < kept && numbers[index] != *number)
            index++;
        if (index == kept && kept && (*numbers == ALL_DUMPS || *number == ALL_DUMPS))
            misuse(command->verb, "--dump all goes with no other --dump", "");
        if (index == kept)
            numbers[kept++] = *number;
    }
    inputs->wanted_dumps.count = kept;
}

static void limit_range(enum verb verb, int letter, struct time_range *range)
{
    if (!range->is_given)
        *range = (struct time_range){.is_given = true, .until = INFINITY};
    if (strchr(optarg, '%'))
        misuse(verb, "--from and --until take seconds, not ", optarg);
    *(letter == 'B' ? &range->from : &range->until) = parse_amount(verb, optarg);
    if (range->from >= range->until)
        misuse(verb, "--until must be later than --from", "");
}

static void apply_option(struct command *command, int letter)
{
    switch (letter) {
    case 'b':
        command->report.by = (enum grouping)find_name(grouping_names, GROUPINGS, optarg);
        if (command->report.by == GROUPINGS)
            misuse(command->verb, "cannot group by ", optarg);
        if (command->verb != VERB_REPORT &&
            !(command->verb == VERB_TOP && command->report.by == BY_THREAD) &&
            command->report.by != BY_KEY && command->report.by != BY_FUNCTION)
            misuse(command->verb, "only report can group by ", optarg);
        break;
    case 'f':
        command->format = find_format(command->verb, optarg);
        break;
    case 'u':
        if (strcmp(optarg, "counts") != 0 && strcmp(optarg, "trace") != 0)
            misuse(command->verb, "--use takes counts or trace, not ", optarg);
        command->selection.part = optarg[0] == 'c' ? PART_COUNTS : PART_TRACE;
        break;
    case 'm':
        if (command->selection.measure && strcmp(command->selection.measure, optarg) != 0)
            misuse(command->verb, "--measure takes one name, and was also given ", optarg);
        command->selection.measure = optarg;
        break;
    case 'F':
    case 'G':
        add_pattern(command, letter == 'F' ? MATCHES_FOCUS : MATCHES_IGNORE);
        break;
    case 'k':
        command->export.tick_ns =
            parse_count(command->verb, optarg, "--tick takes a whole number of nanoseconds, not ");
        break;
    case 'l':
        command->report.flat = command->record.is_flat = true;
        break;
    case 'B':
    case 'U':
        *(letter == 'B' ? &command->record.from : &command->record.until) = optarg;
        break;
    case 'q':
        command->is_quiet = command->record.is_quiet = true;
        break;
    case 's':
        command->record.seconds = parse_amount(command->verb, optarg);
        if (command->record.seconds == 0)
            misuse(command->verb, "--seconds takes a number above 0, not ", optarg);
        break;
    case '1':
        command->top.once = true;
        break;
    case 'D':
        command->top.baud = (unsigned long)parse_count(
            command->verb, optarg, "--baud takes a speed, such as 115200, not ");
        break;
    case 'P':
        if (command->base)
            misuse(command->verb, "--base takes one profile, and was also given ", optarg);
        command->base = optarg;
        break;
    case 'N':
        command->omits_source = true;
        break;
    case 'j':
        command->json = true;
        break;
    case 'n':
        command->inlines = command->filter.sees_inlined = true;
        break;
    case 't':
        command->report.top = (size_t)parse_amount(command->verb, optarg);
        break;
    case 'a':
        command->diff.fail_above = parse_amount(command->verb, optarg);
        break;
    case 'A':
        command->diff.is_absolute = true;
        break;
    case 'T':
        command->diff.is_total = true;
        break;
    case 'i':
        command->export.image = optarg;
        break;
    default:
        command->output = optarg;
    }
}

/* Refuses an option that belongs to another format. */
static void check_option(const struct command *command, bool is_given, const char *option)
{
    for (size_t index = 0; is_given && export_formats[index]; index++) {
        const struct format *format = export_formats[index];

        if (format->option && strcmp(format->option, option) == 0 && format != command->format)
            misuse(command->verb, format_text("--%s needs --format ", option), format->name);
    }
}

static void check_format(struct command *command)
{
    const struct format *format = command->format;
    const char *problem = NULL;

    check_option(command, command->export.image, "image");
    check_option(command, command->export.tick_ns, "tick");
    if (!command->output)
        misuse(command->verb, "-o is missing", "");
    if (format->part == PART_COUNTS && command->selection.part == PART_TRACE)
        problem = " holds counts, not a trace";
    if (format->write_folder && (!*command->output || !strcmp(command->output, "-")))
        problem = " needs a folder after -o";
    if (format->write_folder && (command->selection.measure || command->filter.patterns.count))
        problem = " has no measures and no stacks to choose from";
    if (command->report.by == BY_KEY && (format->holds_addresses || format->write_folder))
        problem = " has no place for keys";
    if (problem)
        misuse(command->verb, format_text("--format %s", format->name), problem);
    if (format->part != PART_EITHER)
        command->selection.part = format->part;
}

static void check_record(struct command *command)
{
    if (!command->record.qemu || !*command->record.qemu)
        misuse(command->verb, "QEMU's command line is missing; put it after --", "");
    if (!*command->files && !kernel_of_qemu(command->record.qemu))
        misuse(command->verb, "QEMU has no -kernel, so name the kernel's ELF file before --", "");
    if (command->output && strcmp(command->output, "-") == 0)
        misuse(command->verb, "standard output is the guest's console; give -o a file", "");
    command->output = command->output ? command->output : "kprof.out";
    command->format = &dump_format;
}

/* Returns how many words are kprof's own. */
static int split_off_qemu(struct command *command, int argc, char **argv)
{
    for (int index = 2; index < argc; index++) {
        if (strcmp(argv[index], "--") == 0) {
            command->record.qemu = &argv[index + 1];
            argv[index] = NULL;
            return index;
        }
    }
    return argc;
}

static void check_complete(struct command *command)
{
    if (command->verb == VERB_ANNOTATE && *command->files)
        command->function = *command->files++;
    if (command->verb == VERB_FLAME || command->verb == VERB_MERGE)
        command->format = command->verb == VERB_FLAME ? &flame_format : &dump_format;
    if (command->verb == VERB_EXPORT && !command->format)
        misuse(command->verb, "--format is missing", "");
    if (command->format)
        check_format(command);
    if (!*command->files)
        misuse(command->verb, "no file was given", "");
    if (command->verb == VERB_UNWIND && command->files[1])
        misuse(command->verb, "unwind takes one ELF file, and was also given ", command->files[1]);
}

static void complete_top(struct command *command)
{
    struct top_options *top = &command->top;

    top->source = *command->files++;
    top->measure = command->selection.measure;
    top->filter = command->filter;
    top->seconds = command->record.seconds;
    top->rows = command->report.top == SIZE_MAX ? TOP_ROWS : command->report.top;
    top->by_thread = command->report.by == BY_THREAD;
    top->by_key = command->report.by == BY_KEY;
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
    struct command command = {.report.top = SIZE_MAX, .diff.fail_above = -1};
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
    if (command.verb == VERB_RECORD)
        argc = split_off_qemu(&command, argc, argv);
    while ((letter = getopt_long(argc - 1, argv + 1, ":o:I:h", long_options, NULL)) != -1) {
        if (letter == 'h')
            verb_help(command.verb);
        else if (letter == 'V')
            print_version();
        else if (letter == 'I')
            PUSH(inputs->search, optarg);
        else if (letter == '?' || letter == ':')
            misuse(command.verb, letter == '?' ? "unknown option " : "a value is missing after ",
                   argv[optind]);
        else if (!takes_option(command.verb, letter))
            misuse(command.verb, "this verb takes no --", long_name(letter));
        else if (letter == 'd')
            PUSH(inputs->wanted_dumps, parse_dump_number(command.verb));
        else if (reads_profiles(command.verb) && (letter == 'B' || letter == 'U'))
            limit_range(command.verb, letter, &inputs->range);
        else
            apply_option(&command, letter);
    }
    command.files = argv + 1 + optind;
    /* The word before the files is an option that has been read. */
    if (command.base)
        *--command.files = command.base;
    check_dump_numbers(&command, inputs);
    inputs->range.wants_slices = command.verb == VERB_FLAME && !command.base;
    (command.verb == VERB_RECORD ? check_record : check_complete)(&command);
    if (command.verb == VERB_TOP)
        complete_top(&command);
    return command;
}

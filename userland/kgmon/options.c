/* The command line. */
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "kgmon.h"

#define EXIT_USAGE 2

static const char usage[] =
    "usage: kgmon [-b [-g] | -B | -t [-o] [-F LO-HI]... | -h] [-e NAME,...] [-pPCr]\n"
    "             [-c CPU|all] [-f HZ]\n"
    "       kgmon -M CORE [-N KERNEL] [-pPC] [-c CPU|all]\n"
    "  -b  start sampling and counting calls\n"
    "  -g  with -b: record the call stack of each sample\n"
    "  -B  start high-resolution timing and counting calls\n"
    "  -t  start a function trace, which stops when its ring is full\n"
    "  -o  with -t: overwrite the oldest events instead\n"
    "  -F  with -t: trace only the functions at these hexadecimal addresses\n"
    "  -e  start these measures, alone or with the above: lock, alloc, offcpu, irqoff\n"
    "  -h  halt\n"
    "  -p  write gmon.out, for gprof\n"
    "  -P  write kprof.out, the whole dump\n"
    "  -C  print the whole dump as text, for kprof to find in a terminal's log\n"
    "  -r  reset the counts, after writing any files\n"
    "  -c  with -p: write gmon-N.out for that CPU, or for each\n"
    "  -f  take HZ samples a second, from 1 to 100000\n"
    "  -M  on the host: read this memory image, not a running kernel\n"
    "  -N  with -M: check that the image is of this ELF file's build\n";

bool complain(const char *format, ...)
{
    va_list arguments;

    fflush(stdout);
    fputs("kgmon: ", stderr);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    return false;
}

static _Noreturn void bad_usage(void)
{
    fputs(usage, stderr);
    exit(EXIT_USAGE);
}

void insist(bool holds, const char *problem)
{
    if (!holds) {
        complain("%s", problem);
        bad_usage();
    }
}

static unsigned parse_number(int option, const char *text, unsigned lowest, unsigned highest)
{
    char *end;
    unsigned long number = strtoul(text, &end, 10);

    if (!isdigit((unsigned char)*text) || *end || number < lowest || number > highest) {
        complain("-%c takes a number from %u to %u, not '%s'", option, lowest, highest, text);
        exit(EXIT_USAGE);
    }
    return (unsigned)number;
}

static struct kprof_range parse_range(const char *text)
{
    struct kprof_range range = {0};
    char *end;

    errno = 0;
    range.start = strtoull(text, &end, 16);
    if (isxdigit((unsigned char)*text) && *end == '-' && isxdigit((unsigned char)end[1]))
        range.end = strtoull(end + 1, &end, 16);
    if (errno || *end || range.end <= range.start) {
        complain("-F takes two hexadecimal addresses, the lower first, as LO-HI; not '%s'", text);
        exit(EXIT_USAGE);
    }
    return range;
}

static void choose_start(struct options *options, unsigned mode)
{
    unsigned chosen = options->start_mode & (KPROF_SAMPLES | KPROF_TIMING | KPROF_TRACE);

    /* As on BSD, -B outranks -b. */
    insist(!chosen || (chosen & KPROF_TRACE) == (mode & KPROF_TRACE), "-t excludes -b and -B");
    options->start_mode |= mode;
    if (options->start_mode & KPROF_TIMING)
        options->start_mode &= ~KPROF_SAMPLES;
}

static void add_measures(struct options *options, const char *names)
{
    size_t used = strlen(options->measures);

    insist(*names, "-e takes the name of a measure");
    insist(used + (used != 0) + strlen(names) <= KPROF_CHOICE_MAX,
           "the names after -e are too long");
    if (used)
        options->measures[used++] = ',';
    memcpy(options->measures + used, names, strlen(names) + 1);
    options->start_mode |= KPROF_MEASURES;
}

static void parse_option(struct options *options, int option)
{
    switch (option) {
    case 'b':
        choose_start(options, KPROF_SAMPLES | KPROF_ARCS);
        break;
    case 'B':
        choose_start(options, KPROF_TIMING | KPROF_ARCS);
        break;
    case 't':
        choose_start(options, KPROF_TRACE);
        break;
    case 'g':
        options->start_mode |= KPROF_STACKS;
        break;
    case 'e':
        add_measures(options, optarg);
        break;
    case 'o':
        options->start_mode |= KPROF_OVERWRITE;
        break;
    case 'F':
        insist(options->filter_count < KPROF_FILTERS_MAX, "-F can be given 8 times at most");
        options->filters[options->filter_count++] = parse_range(optarg);
        break;
    case 'h':
        options->halt = true;
        break;
    case 'p':
        options->write_gmon = true;
        break;
    case 'P':
        options->write_dump = true;
        break;
    case 'C':
        options->print_dump = true;
        break;
    case 'M':
        options->core = optarg;
        break;
    case 'N':
        options->system = optarg;
        break;
    case 'r':
        options->reset = true;
        break;
    case 'c':
        options->cpu = strcmp(optarg, "all") == 0
                           ? EACH_CPU
                           : parse_number('c', optarg, 0, KPROF_CPUS_MAX - 1);
        break;
    case 'f':
        options->rate_hz = parse_number('f', optarg, 1, KPROF_MAX_RATE_HZ);
        break;
    default:
        bad_usage();
    }
}

struct options parse_options(int argc, char **argv)
{
    struct options options = {.cpu = ALL_CPUS};
    unsigned mode;
    int option;

    if (argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "--version") == 0)) {
        fputs(argv[1][2] == 'h' ? usage : "kgmon " KPROF_VERSION "\n", stdout);
        exit(EXIT_SUCCESS);
    }
    while ((option = getopt(argc, argv, "bBCghoptPrc:e:f:F:M:N:")) != -1)
        parse_option(&options, option);
    if (optind < argc) {
        complain("unexpected argument '%s'", argv[optind]);
        bad_usage();
    }
    /* Measures always have stacks. */
    if (options.measures[0] && !(options.start_mode & KPROF_SAMPLES))
        options.start_mode &= ~KPROF_STACKS;
    mode = options.start_mode;
    insist(!(mode & KPROF_STACKS) || mode & KPROF_SAMPLES, "-g needs -b");
    insist(!(mode & KPROF_OVERWRITE) || mode & KPROF_TRACE, "-o needs -t");
    insist(!options.filter_count || mode & KPROF_TRACE, "-F needs -t");
    insist(options.cpu == ALL_CPUS || options.write_gmon, "-c needs -p");
    insist(!options.system || options.core, "-N needs -M");
    insist(!options.core || !changes_state(&options),
           "a memory image cannot be started, halted or reset");
    return options;
}

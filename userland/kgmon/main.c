/* Options, and their order as on BSD: pause, dump, reset, then the new state. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "kgmon.h"

#define EXIT_USAGE 2

static const char usage[] = "usage: kgmon [-b [-g] | -h] [-pPr] [-c CPU|all] [-f HZ]\n"
                            "  -b  start sampling and counting calls\n"
                            "  -g  with -b: record the call stack of each sample\n"
                            "  -h  halt\n"
                            "  -p  write gmon.out, for gprof\n"
                            "  -P  write kprof.out, the whole dump\n"
                            "  -r  reset the counts, after writing any files\n"
                            "  -c  with -p: write gmon-N.out for that CPU, or for each\n"
                            "  -f  take HZ samples a second, from 1 to 100000\n";

struct options {
    unsigned start_mode, rate_hz;
    bool halt, reset, write_gmon, write_dump;
    uint32_t cpu;
};

/* What to leave the kernel recording if kgmon ends early, however that happens. */
static unsigned mode_to_resume;

static _Noreturn void bad_usage(void)
{
    fputs(usage, stderr);
    exit(EXIT_USAGE);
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

static void parse_option(struct options *options, int option)
{
    switch (option) {
    case 'b':
        options->start_mode |= KPROF_SAMPLES | KPROF_ARCS;
        break;
    case 'g':
        options->start_mode |= KPROF_STACKS;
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

static struct options parse_options(int argc, char **argv)
{
    struct options options = {.cpu = ALL_CPUS};
    int option;

    if (argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "--version") == 0)) {
        fputs(argv[1][2] == 'h' ? usage : "kgmon " KPROF_VERSION "\n", stdout);
        exit(EXIT_SUCCESS);
    }
    while ((option = getopt(argc, argv, "bghpPrc:f:")) != -1)
        parse_option(&options, option);
    if (optind < argc) {
        complain("unexpected argument '%s'", argv[optind]);
        bad_usage();
    }
    if (options.start_mode == KPROF_STACKS) {
        complain("-g needs -b");
        bad_usage();
    }
    if (options.cpu != ALL_CPUS && !options.write_gmon) {
        complain("-c needs -p");
        bad_usage();
    }
    return options;
}

static bool resume(void)
{
    unsigned mode = mode_to_resume;

    mode_to_resume = 0;
    return !mode || kernel_command(KPROF_OP_START, mode, "start profiling");
}

static void resume_at_exit(void)
{
    resume();
}

static bool pause_profiling(const struct options *options)
{
    struct kprof_status status = {0};
    bool one_cpu = options->cpu < EACH_CPU;

    /* A plain halt goes first, so that reading the state stays out of the profile. */
    if ((!options->halt || one_cpu) && !kernel_status(&status))
        return false;
    if (one_cpu && options->cpu >= status.cpus)
        return complain("there is no CPU %lu; they are counted from 0 to %lu",
                        (unsigned long)options->cpu, (unsigned long)status.cpus - 1);
    if (!kernel_command(KPROF_OP_STOP, 0, "control profiling"))
        return false;
    mode_to_resume = options->halt ? 0 : status.mode;
    return true;
}

static bool save_files(const struct options *options)
{
    size_t length;
    uint8_t *dump = kernel_dump(&length);
    bool saved = dump && (!options->write_dump || save_dump(dump, length)) &&
                 (!options->write_gmon || save_gmon(dump, length, options->cpu));

    free(dump);
    return saved;
}

/* A step that fails ends the sequence, so a profile that was not saved is not reset. */
static bool act_while_paused(const struct options *options)
{
    if ((options->write_gmon || options->write_dump) && !save_files(options))
        return false;
    if (options->reset && !kernel_command(KPROF_OP_RESET, 0, "reset"))
        return false;
    if (options->rate_hz && !kernel_command(KPROF_OP_SET_RATE, options->rate_hz, "set the rate"))
        return false;
    if (options->start_mode && !options->halt)
        mode_to_resume = options->start_mode;
    return true;
}

int main(int argc, char **argv)
{
    struct options options = parse_options(argc, argv);
    struct kprof_status status;
    bool ok = true;

    atexit(resume_at_exit);
    if (options.start_mode || options.rate_hz || options.halt || options.reset ||
        options.write_gmon || options.write_dump)
        ok = pause_profiling(&options) && act_while_paused(&options);
    if (!kernel_status(&status))
        return EXIT_FAILURE;
    if (mode_to_resume) {
        status.mode = mode_to_resume;
        if (!resume()) {
            status.mode = 0;
            ok = false;
        }
    }
    print_status(&status);
    return ok && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

#include "verbs.h"

#include <stdlib.h>
#include <string.h>

#include "export/format.h"

#define HELP_OUTPUT "  -o, --output FILE   where to write; - is standard output\n"
#define HELP_INLINE "  --inline            show inlined functions as frames of their own\n"
#define HELP_KEY "  --by key            end each stack with its key, such as a lock\n"
#define HELP_TOP "  --top N             only the first N rows\n"

const char *const verb_names[VERBS] = {"report", "flame",  "annotate", "diff",   "merge",
                                       "info",   "export", "record",   "unwind", "top"};
#define COMMON_LETTERS "umFGdBU" /* for the verbs that read profiles */

static const struct verb_help {
    const char *arguments, *summary;
    const char *letters; /* of the options that it takes, beyond those that all take */
    const char *options;
} verbs[VERBS] = {
    {"FILE...", "print the flat profile and the call graph", "bljnt",
     "  --by KIND           function (the default), line, image, process, thread, cpu or key\n"
     "  --flat              leave the call graph out\n"
     "  --json              print JSON\n" HELP_INLINE HELP_TOP},
    {"-o OUT.html FILE...", "write the whole report, with a flame graph, as one HTML file", "onbPN",
     HELP_OUTPUT "  --base OLD          show how the profile differs from this older one\n"
                 "  --no-source         leave out source lines and instructions, for a page that "
                 "is shared\n" HELP_INLINE HELP_KEY},
    {"FUNCTION FILE...", "print a function's lines and instructions with their counts", "b",
     "  --by key            also list the keys that were billed in it\n"},
    {"OLD NEW ELF...", "compare two profiles", "atATjb",
     "  --by key            compare keys, such as locks, in place of functions\n"
     "  --absolute          order and judge by amounts, such as seconds, in place of shares\n"
     "  --total             count each function with its callees\n"
     "  --fail-above PCT    exit 4 if a function's share grows, beyond the noise, by more points;\n"
     "                      or its amount, by more percent of the whole old profile\n"
     "  --json              print JSON\n" HELP_TOP},
    {"-o OUT FILE...", "write the sum of profiles as one dump", "o", HELP_OUTPUT},
    {"FILE...", "say what a profile holds", "", ""},
    {"--format FORMAT -o OUT FILE...", "write a profile for another tool", "oinfkb",
     "  --tick NS           for dmtrace: the unit of its times, instead of 1000 nanoseconds\n"
     "  --image NAME        for gmon: this module or program, not the kernel\n" HELP_OUTPUT
         HELP_INLINE HELP_KEY "  --format FORMAT     one of these:\n"},
    {"[ELF...] -- QEMU ARGUMENT...", "count every instruction of a kernel under QEMU", "olBUsq",
     "  -o, --output FILE   where to write, instead of kprof.out\n"
     "  --from FUNCTION     begin when that is first entered\n"
     "  --until FUNCTION    stop, and end QEMU, when that is next entered\n"
     "  --seconds N         end QEMU after so long\n"
     "  --flat              count instructions only, with no calls or stacks; it is faster\n"
     "  --quiet             say nothing of a run that went well\n"
     "  -I, --search DIR    look for debug files there too\n"},
    {"ELF", "fill in a kernel's unwind table, for stacks without frame pointers", "q",
     "  --quiet             say nothing if all went well\n"},
    {"SOURCE [ELF...]", "watch a running kernel", "1DsbmtFG",
     "  --baud N            set a serial device to that speed\n"
     "  --seconds N         how long counts as recent, instead of 5\n"
     "  --by KIND           begin with function (the default), thread or key\n"
     "  --measure NAME      and with this measure\n"
     "  --focus PATTERN     only stacks with a function that matches this regular expression\n"
     "  --ignore PATTERN    only stacks without one\n"
     "  --once              print one plain screen of all that is there, and exit\n"
     "  --top N             with --once: only the first N rows, instead of 20\n"
     "  -I, --search DIR    look for ELF files there too\n"},
};

static const char about_files[] =
    "FILE... are dumps, console logs, memory images, gmon.out files and ELF files, in any order.\n"
    "Profiles are summed.\n";

static const char about_guest[] =
    "The first ELF file is the kernel; without any, it is the one after QEMU's -kernel.\n"
    "Others may be firmware or user programs.\n";

static const char about_table[] =
    "Run it after each link, and before objcopy. The kernel must have KPROF_UNWIND_BYTES of room.\n"
    "Nothing else in the file changes.\n";

static const char about_source[] = "SOURCE is a serial device, a pipe or a growing log that "
                                   "carries a stream; - is standard input.\n"
                                   "Or it is the file that holds the memory of a running QEMU.\n";

bool reads_profiles(enum verb verb)
{
    return verb < VERB_RECORD;
}

bool takes_option(enum verb verb, int letter)
{
    return strchr(verbs[verb].letters, letter) ||
           (reads_profiles(verb) && strchr(COMMON_LETTERS, letter));
}

_Noreturn void general_help(FILE *file, int status)
{
    fputs("usage: kprof VERB [OPTION...] FILE...\n\n", file);
    for (int verb = 0; verb < VERBS; verb++)
        fprintf(file, "  %-10s%s\n", verb_names[verb], verbs[verb].summary);
    fprintf(file, "\n%s`kprof VERB --help` lists the options.\n", about_files);
    exit(status);
}

_Noreturn void verb_help(enum verb verb)
{
    printf("usage: kprof %s [OPTION...] %s\n\nTo %s.\n%s\n%s", verb_names[verb],
           verbs[verb].arguments, verbs[verb].summary,
           reads_profiles(verb)  ? about_files
           : verb == VERB_RECORD ? about_guest
           : verb == VERB_TOP    ? about_source
                                 : about_table,
           verbs[verb].options);
    if (!reads_profiles(verb))
        exit(EXIT_COMPLETE);
    for (size_t index = 0; verb == VERB_EXPORT && export_formats[index]; index++)
        printf("      %-16s%s\n", export_formats[index]->name, export_formats[index]->summary);
    fputs(
        "  --measure NAME      what to weigh, such as time or blocked; `kprof info` lists them\n"
        "  --focus PATTERN     only stacks with a function that matches this regular expression\n"
        "  --ignore PATTERN    only stacks without one\n"
        "  -I, --search DIR    look for ELF files there too, not just beside the profile\n"
        "  --dump N            of several dumps in a log or memory image, the Nth from 1, or all\n"
        "                      summed; repeat it to sum some, or in diff for OLD and then NEW\n"
        "  --from SECONDS      of a streamed log, only what came after so long\n"
        "  --until SECONDS     and only what came before\n"
        "  --use PART          counts or trace, of profiles that hold both\n",
        stdout);
    exit(EXIT_COMPLETE);
}

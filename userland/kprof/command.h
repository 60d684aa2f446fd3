/* The command line. */
#ifndef COMMAND_H
#define COMMAND_H

#include "analyse/parts.h"
#include "input/inputs.h"
#include "report/report.h"

enum exit_status {
    EXIT_COMPLETE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_DAMAGED = 3,
    EXIT_THRESHOLD = 4
};

enum verb {
    VERB_REPORT,
    VERB_FLAME,
    VERB_ANNOTATE,
    VERB_DIFF,
    VERB_MERGE,
    VERB_INFO,
    VERB_EXPORT,
    VERBS
};

enum format {
    FORMAT_GMON,
    FORMAT_FOLDED,
    FORMAT_CALLGRIND,
    FORMAT_PPROF,
    FORMAT_DOT,
    FORMAT_CHROME,
    FORMAT_DMTRACE,
    FORMAT_GCDA,
    FORMATS
};

struct command {
    enum verb verb;
    enum format format;
    enum part part;   /* PARTS if none was named */
    uint64_t tick_ns; /* 0 if none was given */
    struct report_options report;
    bool json, inlines;
    const char *output, *function, *image;
    double fail_above; /* negative for never */
    char **files;      /* ends with null */
};

/* Exits for --help, --version and wrong usage. Sets the options of `inputs`. */
struct command parse_command(int argc, char **argv, struct inputs *inputs);

#endif

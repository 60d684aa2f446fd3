/* The command line. */
#ifndef COMMAND_H
#define COMMAND_H

#include "export/format.h"
#include "input/inputs.h"
#include "record/record.h"
#include "report/diff.h"
#include "report/report.h"
#include "top/top.h"
#include "verbs.h"

struct command {
    enum verb verb;
    const struct format *format; /* null for the verbs that print */
    struct selection selection;
    struct filter filter;
    struct report_options report;
    struct diff_options diff;
    struct export_options export;
    struct record_options record;
    struct top_options top;
    bool json, inlines, is_quiet, omits_source;
    const char *output, *function;
    char *base;   /* the old profile of a differential page; it is also the first of the files */
    char **files; /* ends with null */
};

static inline bool compares_two(const struct command *command)
{
    return command->verb == VERB_DIFF || command->base;
}

/* Exits for --help, --version and wrong usage. Sets the options of `inputs`. */
struct command parse_command(int argc, char **argv, struct inputs *inputs);

#endif

/* The verbs: their names, the options that each takes, their help, and how they end. */
#ifndef VERBS_H
#define VERBS_H

#include <stdbool.h>
#include <stdio.h>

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
    VERB_RECORD,
    VERB_UNWIND,
    VERB_TOP,
    VERBS
};

extern const char *const verb_names[VERBS];

bool reads_profiles(enum verb verb);
/* `letter` is getopt's value for the option. */
bool takes_option(enum verb verb, int letter);
_Noreturn void general_help(FILE *file, int status);
_Noreturn void verb_help(enum verb verb);

#endif

/* The verbs that print. */
#ifndef REPORT_H
#define REPORT_H

#include "groups.h"

struct report_options {
    enum grouping by;
    size_t top; /* rows in each table */
    bool flat;  /* no call graph */
};

void print_report(FILE *file, const struct analysis *analysis, struct report_options options);
void print_json_report(FILE *file, const struct analysis *analysis, struct report_options options);
void print_notes(FILE *file, const struct analysis *analysis, const char *prefix);
void print_caveats(FILE *file, const struct analysis *analysis, const char *prefix);
void print_info(FILE *file, const struct analysis *analysis);

/* Returns false, after saying why, if there is no such function. */
bool print_annotated(FILE *file, const struct analysis *analysis, const char *name);

/* Returns false, after saying why, if their measures cannot be compared. */
bool can_diff(const struct analysis *old, const struct analysis *new);

/* Returns the largest growth of a share that is beyond the noise, in percentage points. */
double print_diff(FILE *file, const struct analysis *old, const struct analysis *new, size_t top);

#endif

/* The verbs that print. */
#ifndef REPORT_H
#define REPORT_H

#include "../model/analysis.h"

enum grouping {
    BY_FUNCTION,
    BY_LINE,
    BY_IMAGE,
    BY_PROCESS,
    BY_THREAD,
    BY_CPU,
    GROUPINGS
};
extern const char *const grouping_names[GROUPINGS];

struct report_options {
    enum grouping by;
    size_t top; /* rows in each table */
    bool flat;  /* no call graph */
};

/* Self ticks by anything but function. */
struct group {
    char *name;
    uint64_t ticks;
};
typedef VECTOR(struct group) group_list;

/* groups.c. Both give the largest first; the second gives an array to free. */
group_list group_ticks(const struct analysis *analysis, enum grouping by);
void groups_free(group_list *groups);
uint32_t *rank_functions(const struct analysis *analysis, bool by_total);

void print_report(FILE *file, const struct analysis *analysis, struct report_options options);
void print_json_report(FILE *file, const struct analysis *analysis, struct report_options options);
void print_notes(FILE *file, const struct analysis *analysis, const char *prefix);
uint64_t count_calls(const struct analysis *analysis);
void put_timed_total(FILE *file, const struct analysis *analysis);
void print_info(FILE *file, const struct analysis *analysis);

/* report_trace.c and report_trace_json.c: the parts that only a trace of events has. */
void put_trace_summary(FILE *file, const struct analysis *analysis);
void print_trace_tables(FILE *file, const struct analysis *analysis, struct report_options options);
void put_json_call_times(FILE *file, const struct analysis *analysis, uint32_t function);
void put_json_trace(FILE *file, const struct analysis *analysis, size_t top);

/* Returns false, after saying why, if there is no such function. */
bool print_annotated(FILE *file, const struct analysis *analysis, const char *name);

/* Returns the largest growth of a share that is beyond the noise, in percentage points. */
double print_diff(FILE *file, const struct analysis *old, const struct analysis *new, size_t top);

#endif

/* The verbs that print. */
#ifndef REPORT_H
#define REPORT_H

#include <string.h>

#include "../base/json.h"
#include "groups.h"
#include "table.h"

struct report_options {
    enum grouping by;
    size_t top; /* rows in each table */
    bool flat;  /* no call graph */
};

void print_report(FILE *file, const struct analysis *analysis, struct report_options options);
void print_groups(const struct table *table, struct report_options options, uint32_t under);
void print_json_report(FILE *file, const struct analysis *analysis, struct report_options options);
void put_json_summary(struct json *json,
                      const struct analysis *analysis); /* notes, damage, measure */
void print_notes(FILE *file, const struct analysis *analysis, const char *prefix);
void print_caveats(FILE *file, const struct analysis *analysis, const char *prefix);
void print_info(FILE *file, const struct analysis *analysis);

/* Returns false, after saying why, if there is no such function. */
bool print_annotated(FILE *file, const struct analysis *analysis, const char *name,
                     bool lists_keys);

/* Only if it is more than the name. */
static inline void put_json_label(struct json *json, const char *key,
                                  const struct function *function)
{
    if (strcmp(function->label, function->name) != 0)
        json_string(json, key, function->label);
}

#endif

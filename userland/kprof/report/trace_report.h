/* The parts of a report that only a trace has: threads, interrupts, marks and endings. */
#ifndef TRACE_REPORT_H
#define TRACE_REPORT_H

#include "../base/json.h"
#include "table.h"

void put_trace_summary(FILE *file, const struct analysis *analysis);
void print_trace_tables(const struct table *table, size_t top);

/* trace_json.c */
void put_json_trace(struct json *json, const struct analysis *analysis, size_t top);

#endif

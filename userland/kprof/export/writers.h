/* The flame graph and the exports. Errors show in the stream's error flag. */
#ifndef WRITERS_H
#define WRITERS_H

#include <stdio.h>

#include "../model/analysis.h"

void write_flame(FILE *file, const struct analysis *analysis);
void write_folded(FILE *file, const struct analysis *analysis);
void write_dot(FILE *file, const struct analysis *analysis);

/* These two get an analysis with lines; pprof's has inlines too. */
void write_callgrind(FILE *file, const struct analysis *analysis);
void write_pprof(FILE *file, const struct analysis *analysis);

/* These two get the analysis of a trace, in nanoseconds. They return null, or why they failed. */
#define DMTRACE_TICK_NS 1000 /* what dmtracedump assumes */
const char *write_chrome(FILE *file, const struct analysis *analysis);
const char *write_dmtrace(FILE *file, const struct analysis *analysis, uint64_t tick_ns);

#endif

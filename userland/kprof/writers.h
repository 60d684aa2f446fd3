/* The flame graph and the exports. Errors show in the stream's error flag. */
#ifndef WRITERS_H
#define WRITERS_H

#include <stdio.h>

#include "analysis.h"

void write_flame(FILE *file, const struct analysis *analysis);
void write_folded(FILE *file, const struct analysis *analysis);
void write_dot(FILE *file, const struct analysis *analysis);

/* These two get an analysis with lines; pprof's has inlines too. */
void write_callgrind(FILE *file, const struct analysis *analysis);
void write_pprof(FILE *file, const struct analysis *analysis);

#endif

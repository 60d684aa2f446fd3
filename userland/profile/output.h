/* An output file that replaces its earlier self only once it is whole. It needs no allocator. */
#ifndef OUTPUT_H
#define OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

/* picolibc has no such limit. */
#ifdef FILENAME_MAX
#define OUTPUT_PATH_MAX FILENAME_MAX
#else
#define OUTPUT_PATH_MAX 256
#endif

struct output {
    FILE *file;
    const char *path;
    char temporary[OUTPUT_PATH_MAX]; /* empty when writing straight to a device or pipe */
};

/* These return false with errno set, and leave nothing behind. */
bool output_open(struct output *output, const char *path, unsigned mode);
bool output_commit(struct output *output);

void output_discard(struct output *output);

#endif

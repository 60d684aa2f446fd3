/* kprof top: a live table. */
#ifndef TOP_H
#define TOP_H

#include "../input/inputs.h"
#include "../model/filter.h"

struct top_options {
    const char *source;
    const char *measure; /* null for the default */
    struct filter filter;
    unsigned long baud; /* 0 leaves the speed alone */
    double seconds;     /* that count as recent; 0 for the default */
    size_t rows;
    bool once, by_thread, by_key;
};

/* `inputs` has the ELF files. Returns false after saying why. */
bool run_top(const struct top_options *options, struct inputs *inputs);

#endif

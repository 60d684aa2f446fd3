/* The files that kprof writes. Each format has a file here, and an export has a row in formats.c.
 */
#ifndef FORMAT_H
#define FORMAT_H

#include <stdio.h>

#include "../analyse/analyse.h"

struct export_options {
    const char *image; /* null for the kernel */
    uint64_t tick_ns;  /* 0 for the format's own */
    struct page *page; /* for flame_format */
};

struct format {
    const char *name, *summary;
    const char *option; /* the one that only it takes, or null */
    enum part part;     /* PART_COUNTS if it cannot hold a trace */
    struct analysis_options wants;
    bool holds_addresses; /* it is written from the profile, which a filter must narrow first */

    /* Returns null, or why there is no result. Errors in writing show in the file's flag. */
    const char *(*write)(FILE *file, const struct analysis *analysis,
                         struct export_options options);

    /* Or else this, which needs no analysis, and prints its own errors. */
    bool (*write_folder)(const char *folder, const struct profile *profile, bool *is_damaged);
};

/* Those of `kprof export`. It ends with null. */
extern const struct format *const export_formats[];

/* These have verbs of their own. */
extern const struct format flame_format, dump_format;

/* The one export that is a profile itself. */
extern const struct format gmon_format;

/* events.c. For a format that holds events: null, or why the analysis has none that it can use. */
const char *lack_of_events(const struct analysis *analysis);

#endif

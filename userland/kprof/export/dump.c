/* What `kprof merge` writes. */
#include "format.h"

static const char *write_dump(FILE *file, const struct analysis *analysis,
                              struct export_options options)
{
    (void)options;
    return profile_write_dump(file, analysis->profile);
}

const struct format dump_format = {
    .name = "dump",
    .summary = "for kprof",
    .wants.all_measures = true,
    .holds_addresses = true,
    .write = write_dump,
};

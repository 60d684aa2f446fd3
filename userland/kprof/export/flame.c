/* The page of `kprof flame`, which has been filled from an analysis of each measure. */
#include "../page/page.h"
#include "format.h"

static const char *write_flame(FILE *file, const struct analysis *analysis,
                               struct export_options options)
{
    (void)analysis;
    return page_write(file, options.page);
}

const struct format flame_format = {
    .name = "flame",
    .summary = "for a browser",
    .write = write_flame,
};

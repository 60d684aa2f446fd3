/* One image of a profile as a gmon.out file. */
#ifndef GMON_WRITE_H
#define GMON_WRITE_H

#include <stdio.h>

#include "../profile.h"

/* What found no symbol to be billed to. */
struct gmon_omissions {
    uint64_t amount, calls;
};

/* A gmon.out holds one image and one measure, which is not a trace's. */
struct gmon_choice {
    uint32_t image, cpu, measure; /* cpu may be ALL_CPUS */
};

/* Returns null, or why the profile cannot be put in this format. */
const char *gmon_write(FILE *file, const struct profile *profile, struct gmon_choice choice,
                       struct gmon_omissions *omitted);

#endif

/* What `kprof merge` writes. */
#include <errno.h>
#include <string.h>

#include "format.h"

/* A sum can pass a limit that none of its parts did, and only the reader knows them all. */
static const char *check_readable(const char *bytes, size_t length, const struct profile *written)
{
    static char refusal[256];
    struct profile copy = {0};
    char *problem = NULL;
    bool is_readable =
        profile_read_dump(&copy, (const uint8_t *)bytes, length, &problem) <= READ_DAMAGED &&
        copy.damage.inputs == written->damage.inputs;

    snprintf(refusal, sizeof refusal, "kprof could not read the sum: %s; merge fewer profiles",
             problem ? problem : "it is malformed");
    free(problem);
    profile_free(&copy);
    return is_readable ? NULL : refusal;
}

static const char *write_dump(FILE *file, const struct analysis *analysis,
                              struct export_options options)
{
    char *bytes = NULL;
    size_t length = 0;
    FILE *memory = open_memstream(&bytes, &length);
    const char *problem;

    (void)options;
    if (!memory)
        return strerror(errno);
    problem = profile_write_dump(memory, analysis->profile);
    if (fclose(memory) != 0)
        problem = strerror(errno);
    if (!problem)
        problem = check_readable(bytes, length, analysis->profile);
    if (!problem)
        fwrite(bytes, 1, length, file);
    free(bytes);
    return problem;
}

const struct format dump_format = {
    .name = "dump",
    .summary = "for kprof",
    .wants.all_measures = true,
    .holds_addresses = true,
    .write = write_dump,
};

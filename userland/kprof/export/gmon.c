/* One image of a profile, for gprof. */
#include <inttypes.h>
#include <string.h>

#include "../../profile/gmon/gmon_write.h"
#include "../base/text.h"
#include "format.h"

static const char *write_gmon(FILE *file, const struct analysis *analysis,
                              struct export_options options)
{
    const struct profile *profile = analysis->profile;
    const struct measure *measure = analysis->shown->measure;
    struct gmon_choice choice = {KERNEL_IMAGE, ALL_CPUS,
                                 (uint32_t)(measure - profile->measures.items)};
    struct gmon_omissions omitted;
    const char *problem;

    while (options.image && choice.image < profile->images.count &&
           strcmp(profile->images.items[choice.image].name, options.image) != 0)
        choice.image++;
    if (choice.image == profile->images.count)
        return "the profile has no image of that name; `kprof info` lists them";
    problem = gmon_write(file, profile, choice, &omitted);
    if (omitted.amount || omitted.calls)
        warn("left out %" PRIu64 " %s and %" PRIu64 " calls that have no symbol in that image",
             omitted.amount, measure->unit, omitted.calls);
    return problem;
}

const struct format gmon_format = {
    .name = "gmon",
    .summary = "for gprof",
    .option = "image",
    .part = PART_COUNTS,
    .holds_addresses = true,
    .write = write_gmon,
};

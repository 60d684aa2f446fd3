/* One image of a profile, for gprof. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "../../profile/gmon/gmon_write.h"
#include "../base/text.h"
#include "../model/labels.h"
#include "format.h"

/* gprof drops local names with a dollar sign or a suffix other than a number, and all in data. */
static bool is_read_by_gprof(const struct code_name *name)
{
    if (!name->is_marked_code)
        return name->binding == STB_WEAK;
    if (name->binding != STB_LOCAL)
        return true;
    for (const char *dot = name->text; (dot = strchr(dot, '.')); dot++)
        if (!isdigit((unsigned char)dot[1]))
            return false;
    return !strchr(name->text, '$');
}

/* It gives a label its time, but the calls go to the function before. */
static bool is_billed_to_neighbour(const struct analysis *analysis, const struct function *function)
{
    name_indexes names = names_of(analysis, function);
    bool is_known = false;

    EACH (index, names) {
        const struct code_name *name = &analysis->elves[function->image]->names.items[*index];

        is_known |= is_read_by_gprof(name) && (name->type != STT_NOTYPE || !function->calls);
    }
    free(names.items);
    return !is_known;
}

static int compare_weights(const void *a, const void *b)
{
    const struct function *left = *(const struct function *const *)a;
    const struct function *right = *(const struct function *const *)b;

    if (left->self != right->self)
        return COMPARE(right->self, left->self);
    return left->calls != right->calls ? COMPARE(right->calls, left->calls) : COMPARE(left, right);
}

static void warn_of_neighbours(const struct analysis *analysis, uint32_t image)
{
    VECTOR(const struct function *) misbilled = {0};
    uint64_t amount = 0, calls = 0;

    EACH (function, analysis->functions) {
        if (function->image == image && function->has_symbol &&
            (function->self || function->calls) && is_billed_to_neighbour(analysis, function)) {
            PUSH(misbilled, function);
            amount = add_counts(amount, function->self);
            calls = add_counts(calls, function->calls);
        }
    }
    SORT(misbilled, compare_weights);
    if (misbilled.count) {
        char *others =
            misbilled.count > 1 ? format_text(" and %zu more", misbilled.count - 1) : NULL;
        char *described = describe_amount(analysis->shown->measure, amount);

        warn("gprof will not know %s%s as a function, and will bill up to %s and %" PRIu64
             " calls to neighbours; for clones and labels, save the output of `nm -n` and give it "
             "to gprof's -S",
             misbilled.items[0]->label, others ? others : "", described, calls);
        free(others);
        free(described);
    }
    free(misbilled.items);
}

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
    if (!problem)
        warn_of_neighbours(analysis, choice.image);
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

/* Compares the shares of one measure in two profiles. Functions are matched by name. */
#include <inttypes.h>
#include <string.h>

#include "../base/map.h"
#include "../base/statistics.h"
#include "../base/text.h"
#include "report.h"

struct change {
    const char *name;
    uint64_t self[2], calls[2]; /* old, new */
    double points;
};

typedef VECTOR(struct change) change_list;

static void add_side(change_list *changes, struct map *indexes, const struct analysis *analysis,
                     int side)
{
    EACH (function, analysis->functions) {
        uint32_t *index = map_at_text(indexes, function->name, 0);
        struct change *change;

        if (*index >= changes->count) {
            *index = (uint32_t)changes->count;
            PUSH(*changes, (struct change){.name = function->name});
        }
        change = &changes->items[*index];
        change->self[side] += function->self;
        change->calls[side] += function->calls + function->recursive_calls;
        change->points +=
            (side ? 100 : -100) * share_of((double)function->self, (double)analysis->shown->total);
    }
}

static int compare_changes(const void *a, const void *b)
{
    const struct change *left = a, *right = b;

    return fabs(left->points) != fabs(right->points)
               ? COMPARE(fabs(right->points), fabs(left->points))
               : strcmp(left->name, right->name);
}

static void print_side(FILE *file, const char *label, const struct analysis *analysis)
{
    char *total = describe_total(analysis->shown, false);

    fprintf(file, "%s: ", label);
    put_printable(file, total, "");
    fputc('\n', file);
    free(total);
}

/* Shares of CPU time mean the same, however it was measured. */
bool can_diff(const struct analysis *old, const struct analysis *new)
{
    const struct measure *before = old->shown->measure, *after = new->shown->measure;

    if ((is_cpu_time(before) && is_cpu_time(after)) || strcmp(before->name, after->name) == 0)
        return true;
    warn("the old profile shows %s and the new one %s; name one that both have with --measure",
         before->name, after->name);
    return false;
}

double print_diff(FILE *file, const struct analysis *old, const struct analysis *new, size_t top)
{
    double old_total = (double)old->shown->total, new_total = (double)new->shown->total, growth = 0;
    bool has_noise = old->shown->measure->is_sampled || new->shown->measure->is_sampled;
    change_list changes = {0};
    struct map indexes = {0};

    add_side(&changes, &indexes, old, 0);
    add_side(&changes, &indexes, new, 1);
    SORT(changes, compare_changes);
    print_notes(file, old, "! old: ");
    print_notes(file, new, "! new: ");
    print_side(file, "old", old);
    print_side(file, "new", new);
    fputs("Shares of self ", file);
    put_printable(file, is_cpu_time(new->shown->measure) ? "time" : new->shown->measure->name, "");
    fprintf(file, ".%s\n",
            has_noise ? " ~ marks a change that is within the noise, at 95% confidence." : "");
    print_caveats(file, old, "old: ");
    print_caveats(file, new, "new: ");
    fputs("\n  change      old%    new%   old calls   new calls  function\n", file);
    EACH (change, changes) {
        bool is_noise = has_noise && is_within_noise((double)change->self[0], old_total,
                                                     (double)change->self[1], new_total);

        growth = is_noise ? growth : fmax(growth, change->points);
        if (!top || (!change->self[0] && !change->self[1] && change->calls[0] == change->calls[1]))
            continue;
        top--;
        fprintf(file, "%+8.2f %c %7.2f %7.2f %11" PRIu64 " %11" PRIu64 "  ", change->points,
                is_noise ? '~' : ' ', 100 * share_of((double)change->self[0], old_total),
                100 * share_of((double)change->self[1], new_total), change->calls[0],
                change->calls[1]);
        put_printable(file, change->name, "");
        fputc('\n', file);
    }
    map_free(&indexes);
    free(changes.items);
    return growth;
}

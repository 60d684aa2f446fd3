/* The rows of a report, and their order. */
#include <inttypes.h>
#include <string.h>

#include "../base/map.h"
#include "../trace/account.h"
#include "report.h"

const char *const grouping_names[GROUPINGS] = {"function", "line",   "image",
                                               "process",  "thread", "cpu"};

static char *process_label(const struct analysis *analysis, const struct trace *trace,
                           bool with_thread)
{
    const struct profile *profile = analysis->profile;
    const char *name = process_name(analysis, trace->process);

    if (trace->process >= OTHER_PROCESSES)
        return format_text("%s", name ? name : "[none]");
    if (with_thread)
        return format_text("%s %" PRIu64 "/%" PRIu64, name,
                           profile->processes.items[trace->process].id, trace->thread);
    return format_text("%s %" PRIu64, name, profile->processes.items[trace->process].id);
}

static char *group_name(const struct analysis *analysis, const struct trace *trace,
                        enum grouping by)
{
    const struct location *place = trace_step(analysis, trace, trace->depth - 1);
    const char *function = analysis->functions.items[place->function].name;

    if (by == BY_CPU)
        return trace->cpu == KPROF_ANY_CPU ? format_text("[any]")
                                           : format_text("%" PRIu32, trace->cpu);
    if (by == BY_PROCESS || by == BY_THREAD)
        return process_label(analysis, trace, by == BY_THREAD);
    if (by == BY_IMAGE && place->image != NO_IMAGE)
        return format_text("%s", analysis->profile->images.items[place->image].name);
    if (by == BY_LINE && place->file && !analysis->profile->is_timed)
        return format_text("%s:%u %s", place->file, place->line, function);
    return format_text("%s", function);
}

static int compare_groups(const void *a, const void *b)
{
    const struct group *left = a, *right = b;

    return left->ticks != right->ticks ? COMPARE(right->ticks, left->ticks)
                                       : strcmp(left->name, right->name);
}

/* Takes over the name. */
static void add_to_group(group_list *groups, struct map *indexes, char *name, uint64_t ticks)
{
    uint32_t *index = map_at_text(indexes, name, 0);

    if (*index >= groups->count) {
        *index = (uint32_t)groups->count;
        PUSH(*groups, (struct group){name, ticks});
    } else {
        groups->items[*index].ticks = add_counts(groups->items[*index].ticks, ticks);
        free(name);
    }
}

group_list group_ticks(const struct analysis *analysis, enum grouping by)
{
    const struct account *account = analysis->account;
    group_list groups = {0};
    struct map indexes = {0};

    if (account && by == BY_CPU) {
        for (uint32_t cpu = 0; cpu < analysis->profile->cpus; cpu++)
            add_to_group(&groups, &indexes, format_text("%" PRIu32, cpu), account->cpus[cpu]);
    } else if (account && (by == BY_THREAD || by == BY_PROCESS)) {
        for (uint32_t index = 0; index < account->timeline->threads.count; index++)
            add_to_group(&groups, &indexes, thread_label(analysis, index),
                         account->threads[index].running);
    } else {
        EACH (trace, analysis->traces)
            add_to_group(&groups, &indexes, group_name(analysis, trace, by), trace->ticks);
    }
    map_free(&indexes);
    SORT(groups, compare_groups);
    return groups;
}

void groups_free(group_list *groups)
{
    EACH (group, *groups)
        free(group->name);
    free(groups->items);
}

/* The keys travel with the index, so that sorting does not chase pointers. */
struct ranked {
    double first, second;
    uint32_t function;
};

static int compare_ranked(const void *a, const void *b)
{
    const struct ranked *left = a, *right = b;

    if (left->first != right->first)
        return COMPARE(right->first, left->first);
    return left->second != right->second ? COMPARE(right->second, left->second)
                                         : COMPARE(left->function, right->function);
}

uint32_t *rank_functions(const struct analysis *analysis, bool by_total)
{
    size_t count = analysis->functions.count;
    struct ranked *ranks = allocate(count, sizeof *ranks);
    uint32_t *order = allocate(count, sizeof *order);

    for (uint32_t index = 0; index < count; index++) {
        const struct function *function = &analysis->functions.items[index];

        /* On equal totals, a caller comes before the callee that has the time. */
        ranks[index] =
            by_total ? (struct ranked){function->total, -(double)function->self, index}
                     : (struct ranked){(double)function->self, (double)function->calls, index};
    }
    qsort(ranks, count, sizeof *ranks, compare_ranked);
    for (size_t rank = 0; rank < count; rank++)
        order[rank] = ranks[rank].function;
    free(ranks);
    return order;
}

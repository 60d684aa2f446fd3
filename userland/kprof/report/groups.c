#include "groups.h"

#include <inttypes.h>
#include <string.h>

#include "../base/map.h"

const char *const grouping_names[GROUPINGS] = {"function", "line", "image", "process",
                                               "thread",   "cpu",  "key"};

static char *task_label(const struct analysis *analysis, const struct stack *stack,
                        bool with_thread)
{
    const struct task *task = stack->task == NO_TASK ? NULL : &analysis->tasks.items[stack->task];

    if (task && task->has_threads && with_thread)
        return format_text("%s/%" PRIu64, task->label, stack->thread);
    return format_text("%s",
                       task && (with_thread || !task->is_lone_thread) ? task->label : "[none]");
}

static char *place_label(const struct analysis *analysis, const struct location *place,
                         enum grouping by, const char *function)
{
    if (by == BY_IMAGE && place->image != NO_IMAGE)
        return format_text("%s", analysis->profile->images.items[place->image].name);
    if (by == BY_LINE && place->file && !analysis->shown->measure->is_by_function)
        return format_text("%s:%u %s", place->file, place->line, function);
    return format_text("%s", function);
}

/* The port did not tell its CPUs apart. A trace needs that, so its CPUs are true ones. */
static bool shares_tables(const struct analysis *analysis)
{
    return (analysis->profile->run.flags & (KPROF_RUN_KNOWN | KPROF_RUN_CPUS_APART)) ==
               KPROF_RUN_KNOWN &&
           analysis->profile->cpus == 1 && analysis->shown->measure->is_sampled;
}

char *group_name(const struct analysis *analysis, const struct stack *stack, enum grouping by)
{
    if (by == BY_CPU)
        return stack->cpu == KPROF_ANY_CPU || shares_tables(analysis)
                   ? format_text("[any]")
                   : format_text("%" PRIu32, stack->cpu);
    if (by == BY_PROCESS || by == BY_THREAD)
        return task_label(analysis, stack, by == BY_THREAD);
    if (by == BY_KEY)
        return format_text("%s", stack->key);
    return place_label(analysis, innermost_step(analysis, stack), by,
                       analysis->functions.items[innermost_step(analysis, stack)->function].label);
}

char *group_plain_name(const struct analysis *analysis, const struct group *group, enum grouping by)
{
    const struct location *place = by == BY_LINE ? innermost_step(analysis, group->first) : NULL;

    return place ? place_label(analysis, place, by, analysis->functions.items[place->function].name)
                 : format_text("%s", group->name);
}

static int compare_groups(const void *a, const void *b)
{
    const struct group *left = a, *right = b;

    return left->amount != right->amount ? COMPARE(right->amount, left->amount)
                                         : strcmp(left->name, right->name);
}

/* Takes over the name. */
static void add_to_group(group_list *groups, struct map *indexes, char *name,
                         const struct stack *stack)
{
    uint64_t amount = stack->amount;
    uint32_t *index = map_at_text(indexes, name, 0);

    if (*index >= groups->count) {
        *index = (uint32_t)groups->count;
        PUSH(*groups, (struct group){name, amount, stack, stack->bills});
    } else {
        groups->items[*index].amount = add_counts(groups->items[*index].amount, amount);
        add_bills(&groups->items[*index].bills, stack->bills);
        free(name);
    }
}

static const stack_list *stacks_for(const struct weights *weights, enum grouping by)
{
    if (by == BY_CPU && weights->by_cpu.count)
        return &weights->by_cpu;
    if ((by == BY_PROCESS || by == BY_THREAD) && weights->by_task.count)
        return &weights->by_task;
    return &weights->stacks;
}

static bool has_function(const struct analysis *analysis, const struct stack *stack,
                         uint32_t function)
{
    for (uint32_t step = 0; step < stack->depth; step++)
        if (stack_step(analysis, stack, step)->function == function)
            return true;
    return false;
}

group_list group_amounts(const struct analysis *analysis, enum grouping by, uint32_t under)
{
    const stack_list *stacks = stacks_for(analysis->shown, by);
    group_list groups = {0};
    struct map indexes = {0};

    EACH (stack, *stacks)
        if (under == NO_FUNCTION || has_function(analysis, stack, under))
            add_to_group(&groups, &indexes, group_name(analysis, stack, by), stack);
    map_free(&indexes);
    SORT(groups, compare_groups);
    return groups;
}

const char *grouping_caveat(const struct analysis *analysis, const group_list *groups,
                            enum grouping by)
{
    const struct profile *profile = analysis->profile;

    if (by == BY_CPU && shares_tables(analysis))
        return "All CPUs share one table; to tell them apart, give cpus and current_cpu in "
               "kprof_config.";
    if (by == BY_CPU && profile->cpus == 1 && !(profile->run.flags & KPROF_RUN_KNOWN) &&
        analysis->shown->measure->is_sampled)
        return "The profile has one table, and does not say whether several CPUs shared it.";
    EACH (group, *groups) {
        if (by == BY_THREAD && strcmp(group->name, OTHER_THREADS) == 0)
            return OTHER_THREADS " found no slot; raise thread_slots in kprof_config.";
    }
    if (by != BY_THREAD || groups->count != 1 || strcmp(groups->items->name, "[none]") != 0)
        return NULL;
    if (analysis->shown->measure->is_billed)
        return "No bill names its thread; that needs stacks, and current_thread in kprof_config.";
    if (!analysis->shown->measure->is_sampled)
        return "This measure does not tell threads apart; samples and traces do.";
    EACH (process, profile->processes)
        if (process->unstacked)
            return "Without stacks a thread has only a total, which cannot be filtered.";
    return "No sample names its thread; give current_thread in kprof_config, or `thread` to "
           "kprof_sample. Both need KPROF_WITH_THREADS.";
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

ranking rank_functions(const struct analysis *analysis, bool by_total, size_t top)
{
    struct ranked *ranks = allocate(analysis->functions.count, sizeof *ranks);
    ranking order = {0};
    size_t count = 0;

    for (uint32_t index = 0; index < analysis->functions.count; index++) {
        const struct function *function = &analysis->functions.items[index];

        /* On equal totals, a caller comes before the callee that has the amount. */
        if (!function->is_hidden)
            ranks[count++] =
                by_total ? (struct ranked){function->total, -(double)function->self, index}
                         : (struct ranked){(double)function->self,
                                           shows_bills(analysis->shown) ? function->total
                                                                        : (double)function->calls,
                                           index};
    }
    qsort(ranks, count, sizeof *ranks, compare_ranked);
    for (size_t rank = 0; rank < count && rank < top; rank++)
        PUSH(order, ranks[rank].function);
    free(ranks);
    return order;
}

/* Compares one measure in two profiles. model/matching.c pairs the functions. */
#include "diff.h"

#include <string.h>

#include "../base/map.h"
#include "../base/statistics.h"
#include "../base/text.h"
#include "../model/matching.h"

/* Returns the index of each function's change, to free. */
static uint32_t *find_rows(struct comparison *comparison, struct map *indexes,
                           const struct analysis *analysis)
{
    uint32_t *rows = allocate(analysis->functions.count, sizeof *rows);

    EACH (function, analysis->functions) {
        uint32_t *index = map_at_text(indexes, function->match_name, 0);

        if (*index >= comparison->changes.count) {
            *index = (uint32_t)comparison->changes.count;
            PUSH(comparison->changes, (struct change){.name = function->match_name});
        }
        rows[function - analysis->functions.items] = *index;
    }
    return rows;
}

static bool is_idle(const struct analysis *analysis, const struct stack *stack)
{
    const struct profile *profile = analysis->profile;
    size_t samples = profile->samples.count;

    return stack->origin < samples
               ? sample_counter(profile, &profile->samples.items[stack->origin]) == KPROF_TICKS_IDLE
               : profile->counters.items[stack->origin - samples].id == KPROF_TICKS_IDLE;
}

/* A stack counts once for a row, however many of the row's functions are in it. */
static void add_stacks(struct comparison *comparison, int side, const uint32_t *rows,
                       bool adds_ticks)
{
    const struct analysis *analysis = comparison->sides[side];
    size_t *last_stacks = allocate(comparison->changes.count, sizeof *last_stacks), number = 0;

    EACH (stack, analysis->shown->stacks) {
        double idle = is_idle(analysis, stack) ? (double)stack->amount : 0;

        number++;
        for (uint32_t step = comparison->options.is_total ? 0 : stack->depth - 1;
             step < stack->depth; step++) {
            uint32_t row = rows[stack_step(analysis, stack, step)->function];

            if (last_stacks[row] == number)
                continue;
            last_stacks[row] = number;
            comparison->changes.items[row].idle[side] += idle;
            add_bills(&comparison->changes.items[row].bills[side], stack->bills);
            comparison->changes.items[row].ticks[side] += adds_ticks ? (double)stack->amount : 0;
        }
    }
    free(last_stacks);
}

static void add_side(struct comparison *comparison, struct map *indexes, int side)
{
    const struct analysis *analysis = comparison->sides[side];
    uint32_t *rows = find_rows(comparison, indexes, analysis);
    struct change *changes = comparison->changes.items;
    bool is_total = comparison->options.is_total;
    bool is_traced = is_from_trace(analysis->shown->measure);
    bool walks_stacks = is_total && analysis->shown->has_stacks && !is_traced;

    EACH (function, analysis->functions) {
        struct change *change = &changes[rows[function - analysis->functions.items]];

        change->calls[side] += function->calls + function->recursive_calls;
        if (!walks_stacks)
            change->ticks[side] += is_total ? function->total : (double)function->self;
    }
    /* Where a function calls another of its row, its total holds that call already. */
    EACH (edge, analysis->edges)
        if (is_total && !walks_stacks && edge->caller != edge->callee &&
            rows[edge->caller] == rows[edge->callee])
            changes[rows[edge->caller]].ticks[side] -= edge->amount;
    if (!is_traced)
        add_stacks(comparison, side, rows, walks_stacks);
    free(rows);
}

static double rate_on(const struct comparison *comparison, int side)
{
    return fmax(1, amount_per_second(measure_on(comparison, side)));
}

double amount_on(const struct comparison *comparison, int side, double ticks)
{
    return ticks / rate_on(comparison, side);
}

static double whole_on(const struct comparison *comparison, int side)
{
    return (double)comparison->sides[side]->shown->total;
}

static struct quantity quantity_on(const struct comparison *comparison, int side, double ticks)
{
    const struct weights *shown = comparison->sides[side]->shown;

    return (struct quantity){samples_in(shown, ticks), samples_in(shown, rate_on(comparison, side)),
                             measure_on(comparison, side)->is_sampled};
}

static double amount_change(const struct comparison *comparison, double old, double new)
{
    return amount_on(comparison, 1, new) - amount_on(comparison, 0, old);
}

static double percent_of_old(const struct comparison *comparison, double amount)
{
    return share_of(100 * amount, amount_on(comparison, 0, whole_on(comparison, 0)));
}

static bool is_noise(const struct comparison *comparison, double old, double new)
{
    if (!comparison->has_noise)
        return false;
    return comparison->options.is_absolute
               ? is_same_quantity(quantity_on(comparison, 0, old), quantity_on(comparison, 1, new))
               : is_within_noise(quantity_on(comparison, 0, old).ticks,
                                 quantity_on(comparison, 0, whole_on(comparison, 0)).ticks,
                                 quantity_on(comparison, 1, new).ticks,
                                 quantity_on(comparison, 1, whole_on(comparison, 1)).ticks);
}

static void judge(const struct comparison *comparison, struct change *change)
{
    double old = change->ticks[0], new = change->ticks[1];

    change->points =
        100 * share_of(new, whole_on(comparison, 1)) - 100 * share_of(old, whole_on(comparison, 0));
    change->amount = comparison->has_common_unit ? amount_change(comparison, old, new) : 0;
    change->size = comparison->options.is_absolute ? percent_of_old(comparison, change->amount)
                                                   : change->points;
    change->is_noise = is_noise(comparison, old, new);
}

/* A faster kernel idles longer, so by amount only the rest can be a loss. */
static double growth_of(const struct comparison *comparison, const struct change *change)
{
    double old = change->ticks[0] - change->idle[0], new = change->ticks[1] - change->idle[1];

    if (!comparison->options.is_absolute)
        return change->is_noise ? 0 : change->points;
    return is_noise(comparison, old, new)
               ? 0
               : percent_of_old(comparison, amount_change(comparison, old, new));
}

static int compare_changes(const void *a, const void *b)
{
    const struct change *left = a, *right = b;

    return fabs(left->size) != fabs(right->size) ? COMPARE(fabs(right->size), fabs(left->size))
                                                 : strcmp(left->name, right->name);
}

static bool have_common_unit(const struct measure *old, const struct measure *new)
{
    if (amount_per_second(old) || amount_per_second(new))
        return amount_per_second(old) && amount_per_second(new);
    return (old->is_sampled == new->is_sampled || old->is_billed || new->is_billed) &&
           strcmp(old->unit, new->unit) == 0;
}

static bool knows_callees(const struct analysis *analysis)
{
    return analysis->shown->has_stacks || analysis->edges.count || !analysis->shown->total;
}

static bool is_possible(const struct comparison *comparison)
{
    const struct measure *old = measure_on(comparison, 0), *new = measure_on(comparison, 1);

    /* CPU time means the same, however it was measured. */
    if (!(is_cpu_time(old) && is_cpu_time(new)) && strcmp(old->name, new->name) != 0) {
        warn("the old profile shows %s and the new one %s; name one that both have with --measure",
             old->name, new->name);
        return false;
    }
    if (comparison->options.is_absolute && !comparison->has_common_unit) {
        warn("cannot compare amounts: the old profile counts %s and the new one %s, and no known "
             "rate relates them; leave out --absolute to compare shares",
             old->unit, new->unit);
        return false;
    }
    for (int side = 0; comparison->options.is_total && side < 2; side++) {
        if (!knows_callees(comparison->sides[side])) {
            warn("cannot add callees: the %s profile has neither stacks nor calls; leave out "
                 "--total",
                 side ? "new" : "old");
            return false;
        }
    }
    return true;
}

bool compare_profiles(struct comparison *comparison, struct analysis *old, struct analysis *new,
                      struct diff_options options)
{
    const struct measure *before = old->shown->measure, *after = new->shown->measure;
    struct map indexes = {0};
    size_t kept = 0;

    *comparison = (struct comparison){.sides = {old, new},
                                      .options = options,
                                      .has_noise = before->is_sampled || after->is_sampled,
                                      .has_common_unit = have_common_unit(before, after)};
    if (!is_possible(comparison))
        return false;
    match_functions(old, new);
    add_side(comparison, &indexes, 0);
    add_side(comparison, &indexes, 1);
    map_free(&indexes);
    EACH (change, comparison->changes) {
        judge(comparison, change);
        if (change->ticks[0] > 0 || change->ticks[1] > 0 || change->calls[0] != change->calls[1] ||
            change->bills[0].count || change->bills[1].count)
            comparison->changes.items[kept++] = *change;
    }
    comparison->changes.count = kept;
    SORT(comparison->changes, compare_changes);
    EACH (change, comparison->changes) {
        if (growth_of(comparison, change) > comparison->growth) {
            comparison->growth = growth_of(comparison, change);
            comparison->worst = change;
        }
    }
    return true;
}

void comparison_free(struct comparison *comparison)
{
    free(comparison->changes.items);
}

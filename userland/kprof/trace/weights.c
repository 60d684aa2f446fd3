/* Puts the sums of a trace where the reports and exports look for those of any measure. */
#include "account.h"

static uint64_t amount_of(struct times times, const struct weights *weights)
{
    return weights->measure->source == MEASURE_BLOCKED ? times.blocked : times.running;
}

static void add_tasks(struct analysis *analysis)
{
    analysis->account->first_task = (uint32_t)analysis->tasks.count;
    EACH (thread, analysis->account->timeline->threads)
        PUSH(analysis->tasks, (struct task){format_text("%s", (*thread)->name),
                                            format_text("%s", (*thread)->label), false, false});
}

static void add_flat_stack(struct analysis *analysis, struct weights *weights, uint32_t function,
                           uint64_t amount)
{
    uint32_t location = resolve_whole_function(analysis->resolver, function);

    PUSH(weights->stacks, (struct stack){.cpu = KPROF_ANY_CPU,
                                         .task = NO_TASK,
                                         .amount = amount,
                                         .first = (uint32_t)analysis->steps.count,
                                         .depth = 1});
    PUSH(analysis->steps, location);
}

static void weigh(struct analysis *analysis, struct weights *weights)
{
    const struct account *account = analysis->account;
    const struct replay_totals *totals = &account->timeline->totals;

    weights->has_stacks = true;
    weights->unfiltered = amount_of(totals->times, weights);
    for (uint32_t index = 0; index < account->functions.count; index++) {
        uint64_t self = amount_of(account->functions.items[index].self, weights);

        weights->total = add_counts(weights->total, self);
        if (self && !analysis->options.stacks)
            add_flat_stack(analysis, weights, index, self);
    }
    for (uint32_t index = 0; index < account->timeline->threads.count; index++)
        PUSH(weights->by_task,
             (struct stack){.task = account->first_task + index,
                            .amount = amount_of(account->threads[index].total, weights)});
    for (uint32_t cpu = 0;
         weights->measure->source == MEASURE_RUNNING && cpu < analysis->profile->cpus; cpu++)
        PUSH(weights->by_cpu, (struct stack){.cpu = cpu, .amount = account->cpus[cpu]});
}

static struct spread spread_of(const struct function_account *sums)
{
    const struct histogram *durations = &sums->durations;

    if (!durations->count)
        return (struct spread){.partial_calls = sums->partial_calls};
    return (struct spread){durations->count,
                           durations->min,
                           histogram_percentile(durations, 50),
                           histogram_percentile(durations, 99),
                           durations->max,
                           sums->partial_calls};
}

static void show_sums(struct analysis *analysis)
{
    const struct account *account = analysis->account;
    const struct weights *shown = analysis->shown;
    bool is_blocked = shown->measure->source == MEASURE_BLOCKED;

    EACH (function, analysis->functions)
        function->is_hidden = is_filtered(analysis);
    for (uint32_t index = 0; index < account->functions.count; index++) {
        const struct function_account *sums = &account->functions.items[index];
        struct function *function = &analysis->functions.items[index];

        function->is_hidden &= !sums->is_kept;
        function->self = amount_of(sums->self, shown);
        function->total = (double)amount_of(sums->total, shown);
        function->beside = sums->total.blocked;
        function->calls = sums->calls;
        function->recursive_calls = sums->recursive_calls;
    }
    EACH (edge, account->edges)
        if (!edge->is_interruption || (is_blocked && edge->total.blocked))
            PUSH(analysis->edges,
                 (struct edge){edge->caller, edge->callee, edge->calls,
                               (double)amount_of(edge->total, shown), edge->total.blocked});
}

/* Blocked time, and how the calls vary, go with running time. */
static void show_details(struct analysis *analysis)
{
    const struct account *account = analysis->account;

    EACH (measure, analysis->profile->measures)
        if (measure->source == MEASURE_BLOCKED)
            analysis->beside = measure;
    analysis->spreads = allocate(analysis->functions.count, sizeof *analysis->spreads);
    for (uint32_t index = 0; index < account->functions.count; index++)
        analysis->spreads[index] = spread_of(&account->functions.items[index]);
}

void weigh_trace(struct analysis *analysis)
{
    add_tasks(analysis);
    EACH (weights, analysis->weights)
        if (is_from_trace(weights->measure))
            weigh(analysis, weights);
    if (analysis->options.stacks)
        add_call_stacks(analysis);
    if (is_from_trace(analysis->shown->measure))
        show_sums(analysis);
    if (analysis->shown->measure->source == MEASURE_RUNNING)
        show_details(analysis);
}

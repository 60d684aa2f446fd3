/* The flat profile and the call graph, as text. */
#include "report.h"

#include <inttypes.h>
#include <unistd.h>

#include "../base/progress.h"
#include "../base/text.h"
#include "../model/adjacency.h"
#include "bills.h"
#include "trace_report.h"

#define LIST(...) ((const enum column[]){__VA_ARGS__, COLUMNS_END})
#define SELF_IN_FULL COLUMN_SELF_SHARE, COLUMN_ERROR, COLUMN_SAMPLES, COLUMN_SECONDS
#define BILLS COLUMN_COUNT, COLUMN_MEAN, COLUMN_GREATEST

/* A total is given as an amount only if it is exact. Otherwise its share says enough. */
static const enum column *const flat_columns[2] = {
    LIST(SELF_IN_FULL, COLUMN_TOTAL_SHARE, COLUMN_CALLS),
    LIST(COLUMN_SELF_SHARE, COLUMN_SELF, COLUMN_TOTAL_SHARE, COLUMN_TOTAL, COLUMN_BESIDE,
         COLUMN_CALLS, BILLS, COLUMN_MIN, COLUMN_MEDIAN, COLUMN_P99, COLUMN_MAX)};
static const enum column *const graph_columns[2] = {
    LIST(COLUMN_TOTAL_SHARE, COLUMN_SELF_SHARE, COLUMN_CALLS),
    LIST(COLUMN_TOTAL_SHARE, COLUMN_TOTAL, COLUMN_SELF, COLUMN_BESIDE, COLUMN_CALLS, COLUMN_COUNT)};

static void print_heading(FILE *file, const struct analysis *analysis)
{
    char *total = describe_total(analysis->shown, true);

    print_notes(file, analysis, "! ");
    fputs(analysis->notes.count ? "\n" : "", file);
    if (analysis->account)
        put_trace_summary(file, analysis);
    put_printable(file, total, "");
    if (shows_bills(analysis->shown)) {
        fputs(".\n", file);
        print_bill_summary(file, analysis);
    } else {
        fprintf(file, "; %" PRIu64 " calls.%s\n", count_calls(analysis),
                analysis->shown->measure->is_sampled ? " +- is the 95% error bound of self%." : "");
    }
    print_caveats(file, analysis, "");
    free(total);
}

void print_groups(const struct table *table, struct report_options options, uint32_t under)
{
    group_list groups = group_amounts(table->analysis, options.by, under);
    const char *caveat = grouping_caveat(table->analysis, &groups, options.by);

    if (caveat)
        fprintf(table->file, "%s\n", caveat);
    put_headings(table, LIST(SELF_IN_FULL, BILLS),
                 options.by == BY_KEY ? table->analysis->shown->measure->key
                                      : grouping_names[options.by]);
    for (size_t row = 0; row < groups.count && row < options.top; row++) {
        const struct group *group = &groups.items[row];

        put_row(table, LIST(SELF_IN_FULL, BILLS),
                &(struct row){true, group->amount, (double)group->amount, .bills = group->bills});
        fputs("  ", table->file);
        put_printable(table->file, group->name, "");
        fputc('\n', table->file);
    }
    groups_free(&groups);
}

static void end_row(const struct table *table, const char *before, uint32_t function)
{
    fputs_unlocked(before, table->file);
    put_label(table, function);
    putc_unlocked('\n', table->file);
}

static void print_function(const struct table *table, const enum column *columns, uint32_t index)
{
    const struct analysis *analysis = table->analysis;
    const struct function *function = &analysis->functions.items[index];

    put_row(table, columns,
            &(struct row){true, function->self, function->total, function->beside, function->calls,
                          function->recursive_calls,
                          analysis->spreads ? &analysis->spreads[index] : NULL, function->bills});
    end_row(table, "  ", index);
}

static const char *legend(const struct weights *shown)
{
    if (shown->measure->source == MEASURE_RUNNING)
        return "self and total are on a CPU, less only the interrupts that the trace shows; "
               "blocked is switched out. min to max are one call's total.";
    if (shown->measure->source == MEASURE_BLOCKED)
        return "self and total are time switched out, asleep or preempted.";
    if (shows_bills(shown))
        return "total, count, mean and max are of the bills made in a function or below it.";
    if (shown->has_stacks)
        return "total% is measured from call stacks.";
    return is_cpu_time(shown->measure)
               ? "total% is only estimated from call counts, as if all calls of a function took "
                 "equally long."
               : "total% is only estimated from call counts, as if all calls of a function were "
                 "alike.";
}

static void print_flat(const struct table *table, size_t top)
{
    const enum column *columns = flat_columns[table->has_exact_totals];
    ranking order = rank_functions(table->analysis, false, top);

    if (order.count) {
        fprintf(table->file, "%s\n", legend(table->analysis->shown));
        put_headings(table, columns, "function");
    }
    EACH (function, order)
        print_function(table, columns, *function);
    free(order.items);
}

static void print_edges(const struct table *table, const struct adjacency *groups,
                        uint32_t function, bool are_callers)
{
    struct edge *edges = groups->edges + groups->first[function];
    size_t count = groups->first[function + 1] - groups->first[function];

    qsort(edges, count, sizeof *edges, compare_edges);
    for (const struct edge *edge = edges; edge < edges + count; edge++) {
        put_row(table, graph_columns[table->has_exact_totals],
                &(struct row){.total = edge->amount, .beside = edge->beside, .calls = edge->calls});
        end_row(table, are_callers ? "    from  " : "    to    ",
                are_callers ? edge->caller : edge->callee);
    }
}

static void print_graph(const struct table *table, size_t top)
{
    const struct analysis *analysis = table->analysis;
    const struct measure *measure = analysis->shown->measure;
    struct adjacency callers = group_edges(analysis, false), callees = group_edges(analysis, true);
    ranking order = rank_functions(analysis, true, top);
    bool shows_progress = !isatty(fileno(table->file));

    fprintf(table->file,
            "\nCall graph: each function, with its %s from each caller and to each "
            "callee.\n",
            shows_bills(analysis->shown)          ? "amounts"
            : measure->source == MEASURE_DECLARED ? "amounts and calls"
                                                  : "time and calls");
    put_headings(table, graph_columns[table->has_exact_totals], "function");
    EACH (function, order) {
        if (shows_progress)
            progress("writing the call graph", (size_t)(function - order.items), order.count);
        print_function(table, graph_columns[table->has_exact_totals], *function);
        print_edges(table, &callers, *function, true);
        print_edges(table, &callees, *function, false);
        putc_unlocked('\n', table->file);
    }
    progress_end();
    free(order.items);
    adjacency_free(&callers);
    adjacency_free(&callees);
}

void print_report(FILE *file, const struct analysis *analysis, struct report_options options)
{
    struct table table;

    print_heading(file, analysis);
    table_open(&table, file, analysis);
    if (options.by != BY_FUNCTION) {
        print_groups(&table, options, NO_FUNCTION);
    } else {
        print_flat(&table, options.top);
        if (shows_bills(analysis->shown))
            print_largest_bills(&table, options.top);
        if (analysis->account)
            print_trace_tables(&table, options.top);
        if (!options.flat && options.top && analysis->edges.count)
            print_graph(&table, options.top);
    }
    table_close(&table);
}

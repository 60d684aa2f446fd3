/* The flat profile and the call graph, as text. */
#include "report.h"

#include <inttypes.h>
#include <unistd.h>

#include "../base/columns.h"
#include "../base/progress.h"
#include "../base/statistics.h"
#include "../base/text.h"
#include "../model/adjacency.h"

#define SHARE_WIDTH 8
#define COUNT_WIDTH 12
#define TIME_WIDTH 17

struct printer {
    FILE *file;
    const struct analysis *analysis;
    char *labels;    /* each function's printable name and newline, end to end */
    size_t *offsets; /* of each label, and of the end */
};

void print_notes(FILE *file, const struct analysis *analysis, const char *prefix)
{
    EACH (note, analysis->notes) {
        fputs(prefix, file);
        put_printable(file, *note, "");
        fputc('\n', file);
    }
}

uint64_t count_calls(const struct analysis *analysis)
{
    uint64_t calls = 0;

    EACH (function, analysis->functions)
        calls = add_counts(calls, add_counts(function->calls, function->recursive_calls));
    return calls;
}

void put_timed_total(FILE *file, const struct analysis *analysis)
{
    if (analysis->profile->rate_hz)
        fprintf(file, "%.9f CPU seconds, timed", (double)analysis->ticks / NANOSECOND_HZ);
    else
        fprintf(file, "%" PRIu64 " cycles, timed", analysis->ticks);
}

static void make_labels(struct printer *printer)
{
    const struct analysis *analysis = printer->analysis;
    size_t bytes, count = analysis->functions.count, used = 0;
    FILE *labels = open_memstream(&printer->labels, &bytes);

    printer->offsets = allocate(count + 1, sizeof *printer->offsets);
    for (size_t index = 0; labels && index < count; index++) {
        const struct function *function = &analysis->functions.items[index];
        char *name = printable(function->name, "");
        char *image =
            function->image != KERNEL_IMAGE && function->image != NO_IMAGE && function->bytes != 1
                ? printable(analysis->profile->images.items[function->image].name, "")
                : NULL;

        used += (size_t)fprintf(labels, "  %s%s", name, function->inlined ? " (inlined)" : "");
        used += image ? (size_t)fprintf(labels, " [%s]", image) : 0;
        used +=
            (size_t)(function->cycle ? fprintf(labels, " <cycle %" PRIu32 ">\n", function->cycle)
                                     : fprintf(labels, "\n"));
        printer->offsets[index + 1] = used;
        free(name);
        free(image);
    }
    if (!labels || fclose(labels) != 0 || bytes != used) {
        warn("out of memory");
        exit(EXIT_FAILURE);
    }
}

static void put_label(const struct printer *printer, uint32_t function)
{
    const size_t *offset = &printer->offsets[function];

    fwrite_unlocked(printer->labels + offset[0], 1, offset[1] - offset[0], printer->file);
}

static void put_share(const struct printer *printer, double ticks)
{
    put_fixed(printer->file, 100 * share_of(ticks, (double)printer->analysis->ticks), 2,
              SHARE_WIDTH);
}

static void put_self(const struct printer *printer, uint64_t ticks)
{
    double whole = (double)printer->analysis->ticks, share = share_of((double)ticks, whole);
    struct bounds bounds = share_bounds((double)ticks, whole);
    uint32_t rate_hz = printer->analysis->profile->rate_hz;

    put_share(printer, (double)ticks);
    if (printer->analysis->profile->is_timed) {
        put_fixed(printer->file, (double)ticks / (rate_hz ? rate_hz : 1), rate_hz ? 9 : 0,
                  TIME_WIDTH);
        return;
    }
    put_fixed(printer->file, 100 * fmax(share - bounds.low, bounds.high - share), 2,
              SHARE_WIDTH - 1);
    put_count(printer->file, ticks, COUNT_WIDTH - 2);
    if (rate_hz)
        put_fixed(printer->file, (double)ticks / rate_hz, 4, COUNT_WIDTH - 1);
    else
        put_blanks(printer->file, COUNT_WIDTH - 1);
}

static const char *self_columns(const struct profile *profile)
{
    return !profile->is_timed ? "   self%     +-   samples    seconds"
           : profile->rate_hz ? "   self%          seconds"
                              : "   self%           cycles";
}

static void print_heading(FILE *file, const struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    uint64_t calls = count_calls(analysis);

    print_notes(file, analysis, "! ");
    fputs(analysis->notes.count ? "\n" : "", file);
    if (analysis->account)
        put_trace_summary(file, analysis);
    if (profile->is_timed) {
        put_timed_total(file, analysis);
        fprintf(file, "; %" PRIu64 " calls.\n", calls);
        return;
    }
    fprintf(file, "%" PRIu64 " samples", analysis->ticks);
    if (profile->rate_hz)
        fprintf(file, " at %" PRIu32 " Hz, %.4f CPU seconds", profile->rate_hz,
                (double)analysis->ticks / profile->rate_hz);
    fprintf(file, "; %" PRIu64 " calls. +- is the 95%% error bound of self%%.\n", calls);
}

static void print_groups(const struct printer *printer, struct report_options options)
{
    group_list groups = group_ticks(printer->analysis, options.by);

    fprintf(printer->file, "\n%s  %s\n", self_columns(printer->analysis->profile),
            grouping_names[options.by]);
    for (size_t row = 0; row < groups.count && row < options.top; row++) {
        put_self(printer, groups.items[row].ticks);
        fputs("  ", printer->file);
        put_printable(printer->file, groups.items[row].name, "");
        fputc('\n', printer->file);
    }
    groups_free(&groups);
}

static void print_flat(const struct printer *printer, size_t rows)
{
    const struct analysis *analysis = printer->analysis;
    uint32_t *order = rank_functions(analysis, false);

    fputs(analysis->has_stacks ? "total% is measured from call stacks.\n"
                               : "total% is only estimated from call counts, as if all calls of a "
                                 "function took equally long.\n",
          printer->file);
    fprintf(printer->file, "\n%s  total%%       calls  function\n",
            self_columns(analysis->profile));
    for (size_t row = 0; row < rows; row++) {
        const struct function *function = &analysis->functions.items[order[row]];

        put_self(printer, function->self);
        put_share(printer, function->total);
        put_count(printer->file, add_counts(function->calls, function->recursive_calls),
                  COUNT_WIDTH);
        put_label(printer, order[row]);
    }
    free(order);
}

static void print_edges(const struct printer *printer, const struct adjacency *groups,
                        uint32_t function, bool are_callers)
{
    struct edge *edges = groups->edges + groups->first[function];
    size_t count = groups->first[function + 1] - groups->first[function];

    qsort(edges, count, sizeof *edges, compare_edges);
    for (const struct edge *edge = edges; edge < edges + count; edge++) {
        put_share(printer, edge->ticks);
        put_blanks(printer->file, SHARE_WIDTH);
        put_count(printer->file, edge->calls, COUNT_WIDTH);
        fputs_unlocked(are_callers ? "    from" : "    to  ", printer->file);
        put_label(printer, are_callers ? edge->caller : edge->callee);
    }
}

static void print_graph(const struct printer *printer, size_t rows)
{
    const struct analysis *analysis = printer->analysis;
    struct adjacency callers = group_edges(analysis, false), callees = group_edges(analysis, true);
    uint32_t *order = rank_functions(analysis, true);
    bool shows_progress = !isatty(fileno(printer->file));

    fputs("\nCall graph: each function, with its time and calls from each caller and to each "
          "callee.\n"
          "\n  total%   self%       calls  function\n",
          printer->file);
    for (size_t row = 0; row < rows; row++) {
        const struct function *function = &analysis->functions.items[order[row]];

        if (shows_progress)
            progress("writing the call graph", row, rows);
        put_share(printer, function->total);
        put_share(printer, (double)function->self);
        put_count(printer->file, add_counts(function->calls, function->recursive_calls),
                  COUNT_WIDTH);
        put_label(printer, order[row]);
        print_edges(printer, &callers, order[row], true);
        print_edges(printer, &callees, order[row], false);
        putc_unlocked('\n', printer->file);
    }
    progress_end();
    free(order);
    adjacency_free(&callers);
    adjacency_free(&callees);
}

void print_report(FILE *file, const struct analysis *analysis, struct report_options options)
{
    struct printer printer = {.file = file, .analysis = analysis};
    size_t rows = analysis->functions.count < options.top ? analysis->functions.count : options.top;

    print_heading(file, analysis);
    if (options.by != BY_FUNCTION) {
        print_groups(&printer, options);
    } else if (analysis->account) {
        print_trace_tables(file, analysis, options);
    } else if (rows) {
        make_labels(&printer);
        print_flat(&printer, rows);
        if (!options.flat && analysis->edges.count)
            print_graph(&printer, rows);
    }
    free(printer.labels);
    free(printer.offsets);
}

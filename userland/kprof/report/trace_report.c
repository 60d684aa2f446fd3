/* The report on a trace, as text. */
#include <inttypes.h>
#include <string.h>

#include "../base/columns.h"
#include "../base/statistics.h"
#include "../base/text.h"
#include "../model/adjacency.h"
#include "../trace/account.h"
#include "report.h"

#define SHARE_WIDTH 8
#define TIME_WIDTH 9
#define CALLS_WIDTH 12
#define MOMENT_WIDTH 17
#define WHAT_WIDTH 8
#define OPEN_CALL_ROWS 24
#define THREAD_ROWS 20 /* unless --top says otherwise */

struct printer {
    FILE *file;
    const struct analysis *analysis;
    const struct account *account;
    size_t top;
};

/* Four digits and a unit, or bare cycles. */
static void put_time(const struct printer *printer, uint64_t time)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double value = (double)time;
    unsigned unit = 0;

    if (!printer->analysis->profile->rate_hz) {
        fprintf(printer->file, " %*" PRIu64, TIME_WIDTH - 1, time);
        return;
    }
    for (; unit < 3 && value >= 999.95; unit++)
        value /= 1000;
    put_fixed(printer->file, value,
              !unit || value >= 999.95 ? 0
              : value >= 99.995        ? 1
              : value >= 9.9995        ? 2
                                       : 3,
              TIME_WIDTH - (unit < 3 ? 2 : 1));
    fputs(units[unit], printer->file);
}

static void put_time_or_blank(const struct printer *printer, uint64_t time)
{
    if (time)
        put_time(printer, time);
    else
        put_blanks(printer->file, TIME_WIDTH);
}

static void put_share_and_time(const struct printer *printer, uint64_t time)
{
    put_fixed(printer->file, 100 * share_of((double)time, (double)printer->analysis->ticks), 2,
              SHARE_WIDTH);
    put_time(printer, time);
}

static void put_calls(const struct printer *printer, const struct function *function)
{
    char text[48];

    if (!function->recursive_calls) {
        put_count(printer->file, function->calls, CALLS_WIDTH);
        return;
    }
    snprintf(text, sizeof text, "%" PRIu64 "+%" PRIu64, function->calls, function->recursive_calls);
    fprintf(printer->file, " %*s", CALLS_WIDTH - 1, text);
}

static void put_name(const struct printer *printer, const char *before, uint32_t index,
                     const char *after)
{
    const struct function *function = &printer->analysis->functions.items[index];

    fputs(before, printer->file);
    put_printable(printer->file, function->name, "");
    if (function->image != KERNEL_IMAGE && function->image != NO_IMAGE && function->bytes != 1) {
        fputs(" [", printer->file);
        put_printable(printer->file, printer->analysis->profile->images.items[function->image].name,
                      "");
        fputc(']', printer->file);
    }
    fputs(after, printer->file);
}

static void put_thread(const struct printer *printer, uint32_t index)
{
    char *label = thread_label(printer->analysis, index);

    put_printable(printer->file, label, "");
    fputc('\n', printer->file);
    free(label);
}

static void print_flat(const struct printer *printer)
{
    uint32_t *order = rank_functions(printer->analysis, false);

    fputs(
        "self and total are on a CPU, without interrupts; blocked is switched out. min to max are "
        "one call's total.\n"
        "\n   self%     self  total%    total  blocked       calls      min   median      p99      "
        "max  function\n",
        printer->file);
    for (size_t row = 0; row < printer->analysis->functions.count && row < printer->top; row++) {
        const struct function *function = &printer->analysis->functions.items[order[row]];
        const struct function_account *sums = &printer->account->functions[order[row]];

        put_share_and_time(printer, function->self);
        put_share_and_time(printer, sums->total);
        put_time_or_blank(printer, sums->blocked);
        put_calls(printer, function);
        if (sums->durations.count) {
            put_time(printer, sums->durations.min);
            put_time(printer, histogram_percentile(&sums->durations, 50));
            put_time(printer, histogram_percentile(&sums->durations, 99));
            put_time(printer, sums->durations.max);
        } else {
            put_blanks(printer->file, 4 * TIME_WIDTH);
        }
        put_name(printer, "  ", order[row], "\n");
    }
    free(order);
}

static void print_threads(const struct printer *printer)
{
    size_t count = printer->account->timeline->threads.count;
    size_t rows = printer->top == SIZE_MAX ? THREAD_ROWS : printer->top;
    uint32_t *order = rank_threads(printer->account);

    fputs("\nThreads, with the interrupts that they took.\n"
          "\n    cpu%      cpu  blocked       turns  thread\n",
          printer->file);
    for (size_t row = 0; row < count && row < rows; row++) {
        const struct thread_account *sums = &printer->account->threads[order[row]];

        put_share_and_time(printer, sums->running);
        put_time_or_blank(printer, sums->blocked);
        put_count(printer->file, sums->turns, CALLS_WIDTH);
        fputs("  ", printer->file);
        put_thread(printer, order[row]);
    }
    if (count > rows)
        fprintf(printer->file, "  and %zu more, which --by thread lists\n", count - rows);
    free(order);
}

/* In full, to find the place in a viewer. */
static void put_moment(const struct printer *printer, uint64_t time)
{
    if (printer->analysis->profile->rate_hz)
        fprintf(printer->file, " %5" PRIu64 ".%09" PRIu64 "s", time / NANOSECOND_HZ,
                time % NANOSECOND_HZ);
    else
        fprintf(printer->file, " %16" PRIu64, time);
}

static void print_interrupts(const struct printer *printer)
{
    fputs("\nThe longest interrupts.\n"
          "\n    total  blocked               at  cpu  interrupt\n",
          printer->file);
    for (unsigned row = 0; row < printer->account->longest_count && row < printer->top; row++) {
        const struct interrupt *interrupt = &printer->account->longest[row];

        put_time(printer, interrupt->running);
        put_time_or_blank(printer, interrupt->blocked);
        put_moment(printer, interrupt->began);
        fprintf(printer->file, " %4" PRIu32, interrupt->cpu);
        put_name(printer, "  ", interrupt->function, " in ");
        put_name(printer, "", interrupt->interrupted, " of ");
        put_thread(printer, interrupt->thread);
    }
}

static void print_marks(const struct printer *printer)
{
    fputs("\nMarks.\n"
          "\n       count            first             last   min value   max value  label\n",
          printer->file);
    for (size_t row = 0; row < printer->account->marks.count && row < printer->top; row++) {
        const struct mark_account *mark = &printer->account->marks.items[row];

        put_count(printer->file, mark->count, CALLS_WIDTH);
        put_moment(printer, mark->first);
        put_moment(printer, mark->last);
        fprintf(printer->file, " %11" PRIu64 " %11" PRIu64 "  ", mark->min_value, mark->max_value);
        put_printable(printer->file, mark->label, "");
        fputc('\n', printer->file);
    }
}

static void print_ending_rows(const struct printer *printer, const ending_rows *rows, size_t most)
{
    size_t first = rows->count > most ? rows->count - most : 0;

    for (const struct ending_row *row = rows->items; first < rows->count; first++) {
        if (row[first].has_time)
            put_moment(printer, row[first].time);
        else
            put_blanks(printer->file, MOMENT_WIDTH);
        fprintf(printer->file, "  %s", row[first].what);
        if (row[first].function != NO_FUNCTION || row[first].detail)
            put_blanks(printer->file, (unsigned)(WHAT_WIDTH - strlen(row[first].what)));
        if (row[first].function != NO_FUNCTION)
            put_name(printer, "", row[first].function, "");
        else if (row[first].detail)
            put_printable(printer->file, row[first].detail, "");
        fputc('\n', printer->file);
    }
}

static void print_endings(const struct printer *printer)
{
    fputs("\nWhere each CPU's trace ends: the calls still open, outermost first, and its last "
          "events.\n",
          printer->file);
    EACH (ending, printer->account->endings.all) {
        fprintf(printer->file, "\n  cpu %" PRIu32 ", in ", ending->cpu);
        put_thread(printer, ending->thread);
        if (ending->open_calls.count > OPEN_CALL_ROWS)
            fprintf(printer->file, "%*s  (and %zu outer calls, which --json lists)\n", MOMENT_WIDTH,
                    "", ending->open_calls.count - OPEN_CALL_ROWS);
        print_ending_rows(printer, &ending->open_calls, OPEN_CALL_ROWS);
        print_ending_rows(printer, &ending->last_events, LAST_EVENTS);
    }
}

static void print_edges(const struct printer *printer, const struct adjacency *groups,
                        uint32_t function, bool are_callers)
{
    struct edge *edges = groups->edges + groups->first[function];
    size_t count = groups->first[function + 1] - groups->first[function];

    qsort(edges, count, sizeof *edges, compare_edges);
    for (const struct edge *edge = edges; edge < edges + count; edge++) {
        put_share_and_time(printer,
                           edge->ticks > 0 && edge->ticks < 0x1p64 ? (uint64_t)edge->ticks : 0);
        put_blanks(printer->file, TIME_WIDTH);
        put_time_or_blank(printer, edge->blocked);
        put_count(printer->file, edge->calls, CALLS_WIDTH);
        put_name(printer, are_callers ? "    from  " : "    to    ",
                 are_callers ? edge->caller : edge->callee, "\n");
    }
}

static void print_graph(const struct printer *printer)
{
    const struct analysis *analysis = printer->analysis;
    struct adjacency callers = group_edges(analysis, false), callees = group_edges(analysis, true);
    uint32_t *order = rank_functions(analysis, true);

    fputs("\nCall graph: each function, with its time and calls from each caller and to each "
          "callee.\n"
          "\n  total%    total     self  blocked       calls  function\n",
          printer->file);
    for (size_t row = 0; row < analysis->functions.count && row < printer->top; row++) {
        const struct function *function = &analysis->functions.items[order[row]];
        const struct function_account *sums = &printer->account->functions[order[row]];

        put_share_and_time(printer, sums->total);
        put_time(printer, function->self);
        put_time_or_blank(printer, sums->blocked);
        put_calls(printer, function);
        put_name(printer, "  ", order[row], "\n");
        print_edges(printer, &callers, order[row], true);
        print_edges(printer, &callees, order[row], false);
        fputc('\n', printer->file);
    }
    free(order);
    adjacency_free(&callers);
    adjacency_free(&callees);
}

void put_trace_summary(FILE *file, const struct analysis *analysis)
{
    const struct timeline *timeline = analysis->account->timeline;
    size_t runs = analysis->profile->recordings.count;

    fprintf(file, "%" PRIu64 " events over ", timeline->totals.events);
    if (analysis->profile->rate_hz)
        fprintf(file, "%.9f seconds", (double)timeline->totals.span / NANOSECOND_HZ);
    else
        fprintf(file, "%" PRIu64 " cycles", timeline->totals.span);
    if (runs > 1)
        fprintf(file, " of %zu runs", runs);
    fprintf(file, "; %zu thread%s", timeline->threads.count,
            timeline->threads.count == 1 ? "" : "s");
    if (timeline->totals.migrations)
        fprintf(file, ", %" PRIu64 " migration%s", timeline->totals.migrations,
                timeline->totals.migrations == 1 ? "" : "s");
    fputs(".\n", file);
}

void print_trace_tables(FILE *file, const struct analysis *analysis, struct report_options options)
{
    struct printer printer = {file, analysis, analysis->account, options.top};

    print_flat(&printer);
    print_threads(&printer);
    if (printer.account->longest_count)
        print_interrupts(&printer);
    if (printer.account->marks.count)
        print_marks(&printer);
    if (printer.account->endings.all.count)
        print_endings(&printer);
    if (!options.flat && analysis->edges.count)
        print_graph(&printer);
}

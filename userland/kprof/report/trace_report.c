#include "trace_report.h"

#include <inttypes.h>
#include <string.h>

#include "../base/columns.h"
#include "../base/statistics.h"
#include "../base/text.h"
#include "../trace/account.h"

#define SHARE_WIDTH 8
#define MOMENT_WIDTH 17
#define WHAT_WIDTH 8
#define OPEN_CALL_ROWS 24
#define THREAD_ROWS 20 /* unless --top says otherwise */

struct printer {
    FILE *file;
    const struct table *table;
    const struct account *account;
    size_t top;
};

static void put_name(const struct printer *printer, const char *before, uint32_t function,
                     const char *after)
{
    fputs(before, printer->file);
    put_label(printer->table, function);
    fputs(after, printer->file);
}

static void put_thread(const struct printer *printer, uint32_t index)
{
    put_printable(printer->file, printer->account->timeline->threads.items[index]->label, "");
    fputc('\n', printer->file);
}

static void print_threads(const struct printer *printer)
{
    size_t count = printer->account->timeline->threads.count;
    size_t rows = printer->top == SIZE_MAX ? THREAD_ROWS : printer->top;
    uint32_t *order = rank_threads(printer->account);
    int width = (int)printer->table->widths[COLUMN_TOTAL];
    double running = 0;

    for (size_t index = 0; index < count; index++)
        running += (double)printer->account->threads[index].total.running;
    fprintf(
        printer->file,
        "\nThreads, with the interrupts that they took.\n\n    cpu%%%*s%*s       turns  thread\n",
        width, "cpu", width, "blocked");
    for (size_t row = 0; row < count && row < rows; row++) {
        const struct thread_account *sums = &printer->account->threads[order[row]];

        put_fixed(printer->file, 100 * share_of((double)sums->total.running, running), 2,
                  SHARE_WIDTH);
        put_amount(printer->table, sums->total.running);
        put_amount_or_blank(printer->table, sums->total.blocked);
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
    if (amount_per_second(printer->table->analysis->shown->measure))
        fprintf(printer->file, " %5" PRIu64 ".%09" PRIu64 "s", time / NANOSECOND_HZ,
                time % NANOSECOND_HZ);
    else
        fprintf(printer->file, " %16" PRIu64, time);
}

static void print_interrupts(const struct printer *printer)
{
    int width = (int)printer->table->widths[COLUMN_TOTAL];

    fprintf(printer->file, "\nThe longest interrupts.\n\n%*s%*s               at  cpu  interrupt\n",
            width, "total", width, "blocked");
    for (unsigned row = 0; row < printer->account->longest_count && row < printer->top; row++) {
        const struct interrupt *interrupt = &printer->account->longest[row];

        put_amount(printer->table, interrupt->running);
        put_amount_or_blank(printer->table, interrupt->blocked);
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

void put_trace_summary(FILE *file, const struct analysis *analysis)
{
    const struct timeline *timeline = analysis->account->timeline;
    size_t runs = analysis->profile->recordings.count;

    fprintf(file, "%" PRIu64 " events over ", timeline->totals.events);
    if (analysis->profile->recordings.items->cycle_hz)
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

void print_trace_tables(const struct table *table, size_t top)
{
    struct printer printer = {table->file, table, table->analysis->account, top};

    print_threads(&printer);
    if (printer.account->longest_count)
        print_interrupts(&printer);
    if (printer.account->marks.count)
        print_marks(&printer);
    if (printer.account->endings.all.count)
        print_endings(&printer);
}

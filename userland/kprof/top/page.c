#include "page.h"

#include <inttypes.h>
#include <string.h>

#include "../base/text.h"
#include "../model/analysis.h"

/* Takes over the text. */
static char *as_line(char *text)
{
    char *line = printable(text, "");

    free(text);
    return line;
}

static char *summary_of(const struct figures *figures)
{
    char *amount = describe_briefly(&figures->measure, figures->total);
    char *stretch = figures->seconds ? format_text("in the last %.1f s", figures->seconds)
                                     : format_text("in all");
    char *line = format_text("%s: %s %s; recording is %s.", figures->measure.name, amount, stretch,
                             figures->is_running ? "on" : "off");

    free(amount);
    free(stretch);
    return line;
}

static double percent_of(uint64_t part, uint64_t whole)
{
    return whole ? 100 * (double)part / (double)whole : 0;
}

/* Which of the optional columns there are, and what a share is of. */
struct columns {
    bool has_amount, has_total, has_calls;
    uint64_t whole;
};

static char *cells_of(struct columns columns, const char *share, const char *amount,
                      const char *total, const char *calls, const char *name)
{
    return format_text("%7s%*s%*s%*s  %s", share, 12 * columns.has_amount,
                       columns.has_amount ? amount : "", 8 * columns.has_total,
                       columns.has_total ? total : "", 12 * columns.has_calls,
                       columns.has_calls ? calls : "", name);
}

static char *row_of(const struct figures *figures, struct columns columns,
                    const struct figure *figure)
{
    char share[32], amount[32], total[32], calls[32] = "";

    snprintf(share, sizeof share, "%.2f",
             percent_of(columns.has_amount ? figure->amount : figure->calls, columns.whole));
    snprintf(total, sizeof total, "%.2f", percent_of(figure->total, columns.whole));
    snprintf(amount, sizeof amount, " %" PRIu64, figure->amount);
    if (strcmp(figures->measure.unit, "ns") == 0) {
        struct brief_time time = brief_time(figure->amount);

        snprintf(amount, sizeof amount, " %.*f%s", (int)time.decimals, time.value, time.unit);
    }
    if (figure->calls)
        snprintf(calls, sizeof calls, " %" PRIu64, figure->calls);
    return cells_of(columns, share, amount, total, calls, figure->name);
}

static char *headings_of(const struct figures *figures, struct columns columns,
                         enum listing listing, const char *callee)
{
    char *unit = format_text(
        " %s", strcmp(figures->measure.unit, "ns") == 0 ? "time" : figures->measure.unit);
    char *name = listing == LIST_CALLERS
                     ? format_text("caller of %s", callee)
                     : format_text("%s", listing == LIST_KEYS      ? figures->measure.key
                                         : listing == LIST_THREADS ? "thread"
                                                                   : "function");
    char *line = cells_of(columns, listing == LIST_FUNCTIONS ? "self%" : "share%", unit, "total%",
                          "calls", name);

    free(unit);
    free(name);
    return line;
}

/* Callers share their callee: by amount if there are stacks, and else by calls. */
struct page lay_out_page(const struct figures *figures, enum listing listing, const char *callee,
                         size_t notes)
{
    bool are_callers = listing == LIST_CALLERS;
    struct columns columns = {!are_callers || figures->has_stacks,
                              listing == LIST_FUNCTIONS && figures->has_stacks,
                              (listing == LIST_FUNCTIONS || are_callers) && figures->has_calls,
                              are_callers ? 0 : figures->total};
    struct page page = {0};

    EACH (figure, figures->lists[listing]) {
        if (!(figure->amount | figure->total | figure->calls) ||
            (are_callers && strcmp(figure->callee, callee) != 0))
            continue;
        PUSH(page.figures, figure);
        if (are_callers)
            columns.whole =
                add_counts(columns.whole, columns.has_amount ? figure->amount : figure->calls);
    }
    EACH (figure, page.figures)
        PUSH(page.rows, as_line(row_of(figures, columns, *figure)));
    PUSH(page.head, as_line(summary_of(figures)));
    for (size_t note = 0; note < figures->notes.count && note < notes; note++)
        PUSH(page.head, as_line(format_text("! %s", figures->notes.items[note])));
    if (figures->notes.count > notes)
        PUSH(page.head,
             format_text("! %zu more; save it, and see its report.", figures->notes.count - notes));
    if (are_callers && !figures->has_stacks && !figures->has_calls)
        PUSH(page.head,
             format_text("! Callers need stacks or counts of calls, and neither is recorded."));
    PUSH(page.head, format_text("%s", ""));
    PUSH(page.head, as_line(headings_of(figures, columns, listing, callee)));
    return page;
}

void page_free(struct page *page)
{
    EACH (line, page->head)
        free(*line);
    EACH (line, page->rows)
        free(*line);
    free(page->head.items);
    free(page->rows.items);
    free(page->figures.items);
    *page = (struct page){0};
}

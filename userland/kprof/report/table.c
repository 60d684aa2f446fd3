#include "table.h"

#include <inttypes.h>
#include <string.h>

#include "../base/columns.h"
#include "../base/statistics.h"
#include "../base/text.h"

#define SHARE_WIDTH 8
#define ERROR_WIDTH 7
#define SAMPLES_WIDTH 10
#define SAMPLED_SECONDS_WIDTH 11
#define EXACT_SECONDS_WIDTH 17
#define AMOUNT_WIDTH 9

static void make_labels(struct table *table)
{
    const struct analysis *analysis = table->analysis;
    size_t bytes;
    FILE *labels = open_memstream(&table->labels, &bytes);

    table->offsets = allocate(analysis->functions.count + 1, sizeof *table->offsets);
    for (size_t index = 0; labels && index < analysis->functions.count; index++) {
        const struct function *function = &analysis->functions.items[index];

        put_printable(labels, function->label, "");
        fputs(function->inlined ? " (inlined)" : "", labels);
        if (function->image != KERNEL_IMAGE && function->image != NO_IMAGE &&
            function->bytes != 1 && !function->label_has_image) {
            fputs(" [", labels);
            put_printable(labels, analysis->profile->images.items[function->image].name, "");
            fputc(']', labels);
        }
        if (function->cycle)
            fprintf(labels, " <cycle %" PRIu32 ">", function->cycle);
        table->offsets[index + 1] = (size_t)ftell(labels);
    }
    if (!labels || ferror(labels) || fclose(labels) != 0) {
        warn("out of memory");
        exit(EXIT_FAILURE);
    }
}

static void add_column(struct table *table, enum column column, const char *heading, unsigned width)
{
    table->headings[column] = printable(heading, "");
    table->widths[column] = (unsigned)strlen(table->headings[column]) + 1;
    if (table->widths[column] < width)
        table->widths[column] = width;
}

/* Times are rounded to fit. Other amounts are not, so their columns are as wide as the total. */
static unsigned amount_width(const struct weights *weights)
{
    unsigned width = (unsigned)snprintf(NULL, 0, " %" PRIu64, weights->total);

    return amount_per_second(weights->measure) || width < AMOUNT_WIDTH ? AMOUNT_WIDTH : width;
}

void table_open(struct table *table, FILE *file, const struct analysis *analysis)
{
    static const char *const spreads[] = {"min", "median", "p99", "max"};
    const struct measure *measure = analysis->shown->measure;
    unsigned width = amount_width(analysis->shown);

    *table =
        (struct table){file, analysis,
                       .has_exact_totals = !measure->is_sampled &&
                                           (analysis->shown->has_stacks || measure->is_billed)};
    add_column(table, COLUMN_SELF_SHARE, "self%", SHARE_WIDTH);
    add_column(table, COLUMN_SELF, "self", width);
    add_column(table, COLUMN_TOTAL_SHARE, "total%", SHARE_WIDTH);
    add_column(table, COLUMN_TOTAL, "total", width);
    if (shows_bills(analysis->shown)) {
        add_column(table, COLUMN_COUNT, "count", CALLS_WIDTH);
        add_column(table, COLUMN_MEAN, "mean", width);
        add_column(table, COLUMN_GREATEST, "max", width);
    } else {
        add_column(table, COLUMN_CALLS, "calls", CALLS_WIDTH);
    }
    if (measure->is_sampled) {
        add_column(table, COLUMN_ERROR, "+-", ERROR_WIDTH);
        add_column(table, COLUMN_SAMPLES, measure->unit,
                   measure->is_billed && width > SAMPLES_WIDTH ? width : SAMPLES_WIDTH);
        if (!measure->is_billed)
            add_column(table, COLUMN_SECONDS, "seconds", SAMPLED_SECONDS_WIDTH);
    } else {
        add_column(table, COLUMN_SECONDS, amount_per_second(measure) ? "seconds" : measure->unit,
                   EXACT_SECONDS_WIDTH);
    }
    if (analysis->beside)
        add_column(table, COLUMN_BESIDE, analysis->beside->name, width);
    for (enum column column = COLUMN_MIN; analysis->spreads && column <= COLUMN_MAX; column++)
        add_column(table, column, spreads[column - COLUMN_MIN], width);
    make_labels(table);
}

void table_close(struct table *table)
{
    for (enum column column = 0; column < COLUMNS; column++)
        free(table->headings[column]);
    free(table->labels);
    free(table->offsets);
}

void put_label(const struct table *table, uint32_t function)
{
    const size_t *offset = &table->offsets[function];

    fwrite_unlocked(table->labels + offset[0], 1, offset[1] - offset[0], table->file);
}

void put_share(const struct table *table, double amount)
{
    put_fixed(table->file, 100 * share_of(amount, (double)table->analysis->shown->total), 2,
              SHARE_WIDTH);
}

void put_amount(const struct table *table, uint64_t amount)
{
    struct brief_time time = brief_time(amount);

    if (!amount_per_second(table->analysis->shown->measure)) {
        fprintf(table->file, " %*" PRIu64, (int)table->widths[COLUMN_TOTAL] - 1, amount);
        return;
    }
    put_fixed(table->file, time.value, time.decimals, AMOUNT_WIDTH - (unsigned)strlen(time.unit));
    fputs(time.unit, table->file);
}

void put_amount_or_blank(const struct table *table, uint64_t amount)
{
    if (amount)
        put_amount(table, amount);
    else
        put_blanks(table->file, table->widths[COLUMN_TOTAL]);
}

static void put_error(const struct table *table, uint64_t self)
{
    const struct weights *shown = table->analysis->shown;
    double whole = (double)shown->total, share = share_of((double)self, whole);
    struct bounds bounds = share_bounds(samples_in(shown, (double)self), samples_in(shown, whole));

    put_fixed(table->file, 100 * fmax(share - bounds.low, bounds.high - share), 2, ERROR_WIDTH);
}

static void put_seconds(const struct table *table, uint64_t self)
{
    const struct measure *measure = table->analysis->shown->measure;
    uint32_t per_second = amount_per_second(measure);
    unsigned width = table->widths[COLUMN_SECONDS];

    if (per_second)
        put_fixed(table->file, (double)self / per_second, measure->is_sampled ? 4 : 9, width);
    else if (measure->is_sampled)
        put_blanks(table->file, width);
    else
        fprintf(table->file, " %*" PRIu64, (int)width - 1, self);
}

/* Arcs miss recursion through other functions, so it is set apart only for a trace. */
static void put_calls(const struct table *table, const struct row *row)
{
    char text[48];

    if (!row->recursive_calls || !is_from_trace(table->analysis->shown->measure)) {
        put_count(table->file, add_counts(row->calls, row->recursive_calls), CALLS_WIDTH);
        return;
    }
    snprintf(text, sizeof text, "%" PRIu64 "+%" PRIu64, row->calls, row->recursive_calls);
    fprintf(table->file, " %*s", CALLS_WIDTH - 1, text);
}

static bool is_blank(enum column column, const struct row *row)
{
    if (column >= COLUMN_MIN)
        return !row->spread || !row->spread->count;
    if (column >= COLUMN_COUNT)
        return !row->bills.count;
    return column <= COLUMN_SELF && !row->has_self;
}

static void put_cell(const struct table *table, enum column column, const struct row *row)
{
    switch (column) {
    case COLUMN_SELF_SHARE:
        put_share(table, (double)row->self);
        break;
    case COLUMN_ERROR:
        put_error(table, row->self);
        break;
    case COLUMN_SAMPLES:
        put_count(table->file, row->self, table->widths[column]);
        break;
    case COLUMN_SECONDS:
        put_seconds(table, row->self);
        break;
    case COLUMN_SELF:
        put_amount(table, row->self);
        break;
    case COLUMN_TOTAL_SHARE:
        put_share(table, row->total);
        break;
    case COLUMN_TOTAL:
        put_amount(table, whole_amount(row->total));
        break;
    case COLUMN_BESIDE:
        put_amount_or_blank(table, row->beside);
        break;
    case COLUMN_CALLS:
        put_calls(table, row);
        break;
    case COLUMN_COUNT:
        put_count(table->file, row->bills.count, CALLS_WIDTH);
        break;
    case COLUMN_MEAN:
        put_amount(table, mean_of(whole_amount(row->total), row->bills));
        break;
    case COLUMN_GREATEST:
        put_amount(table, row->bills.max);
        break;
    default:
        put_amount(table, column == COLUMN_MIN      ? row->spread->min
                          : column == COLUMN_MEDIAN ? row->spread->median
                          : column == COLUMN_P99    ? row->spread->p99
                                                    : row->spread->max);
    }
}

void put_headings(const struct table *table, const enum column *columns, const char *last)
{
    fputc('\n', table->file);
    for (; *columns; columns++)
        if (table->widths[*columns])
            fprintf(table->file, "%*s", (int)table->widths[*columns], table->headings[*columns]);
    fputs("  ", table->file);
    put_printable(table->file, last, "");
    fputc('\n', table->file);
}

void put_row(const struct table *table, const enum column *columns, const struct row *row)
{
    for (; *columns; columns++) {
        if (!table->widths[*columns] || is_blank(*columns, row))
            put_blanks(table->file, table->widths[*columns]);
        else
            put_cell(table, *columns, row);
    }
}

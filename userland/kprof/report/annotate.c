/* One function's source lines and instructions, with their counts. */
#include <inttypes.h>
#include <string.h>

#include "../base/columns.h"
#include "../base/statistics.h"
#include "../base/text.h"
#include "../model/labels.h"
#include "code_text.h"
#include "report.h"

struct tally {
    uint64_t amount, calls, runs;
    struct bills bills;
};

struct source_line {
    const char *file;
    unsigned line;
    struct tally tally;
};

struct listing {
    FILE *file;
    const struct analysis *analysis;
    const struct function *function;
    const struct elf_image *elf;
    struct transcript code;
    char *unit;               /* printable */
    unsigned amount_width;    /* 0 if the measure knows the function, but not the instruction */
    struct source_line *rows; /* one for each instruction */
    uint64_t whole;           /* what their shares are of */
};

static struct tally *tally_at(const struct listing *listing, uint32_t image, uint64_t address)
{
    static struct tally elsewhere;

    if (image == listing->function->image &&
        address - listing->function->address < listing->function->bytes)
        EACH (line, listing->code.lines)
            if (address - line->address < line->bytes)
                return &listing->rows[line - listing->code.lines.items].tally;
    return &elsewhere;
}

/* A bill is made by a call, so it is shown at the call in each function of its stack. */
static void add_bills_to_row(const struct listing *listing, const struct stack *stack)
{
    for (uint32_t step = stack->depth; step--;) {
        const struct location *place = stack_step(listing->analysis, stack, step);

        if (place->function == listing->function - listing->analysis->functions.items) {
            struct tally *tally = tally_at(listing, place->image, place->address);

            tally->amount += stack->amount;
            add_bills(&tally->bills, stack->bills);
            return;
        }
    }
}

static void fill_rows(struct listing *listing)
{
    const struct analysis *analysis = listing->analysis;

    listing->rows = allocate(listing->code.lines.count, sizeof *listing->rows);
    for (size_t index = 0; index < listing->code.lines.count; index++) {
        struct source_place places[INLINE_DEPTH_MAX];

        elf_source_at(listing->elf, listing->code.lines.items[index].address, false, places);
        listing->rows[index] = (struct source_line){.file = places->file, .line = places->line};
    }
    EACH (stack, analysis->shown->stacks) {
        const struct location *place = innermost_step(analysis, stack);

        /* Another function may lie within this one. */
        if (shows_bills(analysis->shown))
            add_bills_to_row(listing, stack);
        else if (place->function == listing->function - analysis->functions.items ||
                 analysis->functions.items[place->function].inlined)
            tally_at(listing, place->image, place->address)->amount += stack->amount;
    }
    EACH (arc, analysis->profile->arcs)
        if (arc->origin == KPROF_FROM_SITE)
            tally_at(listing, arc->site_image, arc->site)->calls += arc->calls;
    EACH (block, analysis->profile->blocks)
        tally_at(listing, block->image, block->address)->runs += block->runs;
}

static void put_share_and_amount(const struct listing *listing, const struct tally *tally)
{
    if (tally->amount)
        put_fixed(listing->file, 100 * share_of((double)tally->amount, (double)listing->whole), 2,
                  7);
    else
        put_blanks(listing->file, 7);
    put_count(listing->file, tally->amount, listing->amount_width);
}

static void put_tally(const struct listing *listing, const struct tally *tally)
{
    if (listing->amount_width)
        put_share_and_amount(listing, tally);
    if (listing->amount_width && shows_bills(listing->analysis->shown)) {
        put_count(listing->file, tally->bills.count, 11);
        put_count(listing->file, mean_of(tally->amount, tally->bills), listing->amount_width);
        put_count(listing->file, tally->bills.max, listing->amount_width);
    }
    put_count(listing->file, tally->calls, 11);
    if (listing->analysis->profile->blocks.count)
        put_count(listing->file, tally->runs, 11);
}

static void put_heading(const struct listing *listing, const char *last_column)
{
    fputc('\n', listing->file);
    if (listing->amount_width)
        fprintf(listing->file, "      %%%*s", (int)listing->amount_width, listing->unit);
    if (listing->amount_width && shows_bills(listing->analysis->shown))
        fprintf(listing->file, "      count%*s%*s", (int)listing->amount_width, "mean",
                (int)listing->amount_width, "max");
    fprintf(listing->file, "      calls%s  ",
            listing->analysis->profile->blocks.count ? "       runs" : "");
    put_printable(listing->file, last_column, "");
    fputc('\n', listing->file);
}

static int compare_lines(const void *a, const void *b)
{
    const struct source_line *left = a, *right = b;

    return strcmp(left->file, right->file) != 0 ? strcmp(left->file, right->file)
                                                : COMPARE(left->line, right->line);
}

/* Prints the rows of one file, and returns the first of the next. */
static const struct source_line *print_file(const struct listing *listing,
                                            const struct source_line *row,
                                            const struct source_line *end)
{
    const char *path = row->file;
    char *found = find_source(listing->elf, listing->function->address, path);
    FILE *source = found ? fopen(found, "r") : NULL;
    char *heading = format_text("%s%s", path, source ? "" : " (not found)");
    unsigned at = 0;

    put_heading(listing, heading);
    while (row < end && strcmp(row->file, path) == 0) {
        const struct source_line *first = row;
        struct tally sum = {0};
        char *text = read_source_line(source, &at, first->line);

        for (; row < end && compare_lines(row, first) == 0; row++) {
            sum =
                (struct tally){sum.amount + row->tally.amount, sum.calls + row->tally.calls,
                               sum.runs > row->tally.runs ? sum.runs : row->tally.runs, sum.bills};
            add_bills(&sum.bills, row->tally.bills);
        }
        put_tally(listing, &sum);
        fprintf(listing->file, "  %5u  %s\n", first->line, text ? text : "");
        free(text);
    }
    if (source)
        fclose(source);
    free(heading);
    free(found);
    return row;
}

static void print_source(const struct listing *listing)
{
    VECTOR(struct source_line) lines = {0};

    for (size_t index = 0; index < listing->code.lines.count; index++)
        if (listing->rows[index].file)
            PUSH(lines, listing->rows[index]);
    SORT(lines, compare_lines);
    if (lines.count == 0)
        fputs("There are no source lines for it; compile with -g.\n", listing->file);
    for (const struct source_line *row = lines.items; row && row < lines.items + lines.count;)
        row = print_file(listing, row, lines.items + lines.count);
    free(lines.items);
}

static void print_code(const struct listing *listing)
{
    struct namesakes namesakes = {.definitions.elf = listing->elf};

    if (listing->code.problem) {
        fputs("\n! ", listing->file);
        put_printable(listing->file, listing->code.problem, "");
        fputc('\n', listing->file);
    }
    put_heading(listing, " line  instruction");
    EACH (line, listing->code.lines) {
        const struct source_line *row = &listing->rows[line - listing->code.lines.items];
        char *text = describe_instruction(&namesakes, line);

        put_tally(listing, &row->tally);
        put_count(listing->file, row->line, 7);
        fprintf(listing->file, "  %" PRIx64 ":  %s\n", line->address, text);
        free(text);
    }
    namesakes_free(&namesakes);
}

static unsigned amount_width(const struct listing *listing)
{
    int digits = snprintf(NULL, 0, "%" PRIu64, listing->whole);
    int letters =
        (int)fmax((double)strlen(listing->unit), shows_bills(listing->analysis->shown) ? 4 : 0);

    if (listing->analysis->shown->measure->is_by_function)
        return 0;
    return 2 + (unsigned)(digits > letters ? digits : letters);
}

static void print_keys(FILE *file, const struct analysis *analysis, const struct function *function)
{
    struct table table;

    table_open(&table, file, analysis);
    print_groups(&table, (struct report_options){.by = BY_KEY, .top = SIZE_MAX},
                 (uint32_t)(function - analysis->functions.items));
    table_close(&table);
}

static void print_function(FILE *file, const struct analysis *analysis,
                           const struct function *function, bool lists_keys)
{
    struct listing listing = {.file = file,
                              .analysis = analysis,
                              .function = function,
                              .elf = analysis->elves[function->image],
                              .unit = printable(analysis->shown->measure->unit, ""),
                              .whole = shows_bills(analysis->shown) ? whole_amount(function->total)
                                                                    : function->self};

    listing.amount_width = amount_width(&listing);
    listing.code = transcribe(listing.elf, function->address, function->bytes, NULL);
    fill_rows(&listing);
    put_printable(file, function->label, "");
    fputs(" in ", file);
    put_printable(file, listing.elf->path, "");
    fprintf(file, ": %" PRIu64 " %s, %.2f%% of all; ", listing.whole, listing.unit,
            100 * share_of((double)listing.whole, (double)analysis->shown->total));
    if (shows_bills(analysis->shown))
        fprintf(file, "%" PRIu64 " bills in it or below, mean %" PRIu64 ", max %" PRIu64 "\n",
                function->bills.count, mean_of(listing.whole, function->bills),
                function->bills.max);
    else
        fprintf(file, "called %" PRIu64 " times\n", function->calls + function->recursive_calls);
    if (lists_keys)
        print_keys(file, analysis, function);
    print_source(&listing);
    print_code(&listing);
    fputc('\n', file);
    transcript_free(&listing.code);
    free(listing.rows);
    free(listing.unit);
}

bool print_annotated(FILE *file, const struct analysis *analysis, const char *name, bool lists_keys)
{
    bool found = false;

    print_notes(file, analysis, "! ");
    print_caveats(file, analysis, "");
    EACH (function, analysis->functions) {
        if (!function->is_hidden && answers_to(analysis, function, name)) {
            print_function(file, analysis, function, lists_keys);
            found = true;
        }
    }
    if (!found)
        warn("no function named %s is in the profile; `kprof report` lists those that are", name);
    return found;
}

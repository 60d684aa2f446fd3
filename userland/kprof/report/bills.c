#include "bills.h"

#include <inttypes.h>

#include "../base/statistics.h"
#include "../base/text.h"

#define LARGEST_ROWS 5
#define MEAN_DIGITS 15

/* A histogram tells only which bucket holds a quantile. */
struct quantile {
    uint64_t least, most;
    bool is_known;
};

static int by_least(const void *a, const void *b)
{
    return COMPARE(((const struct bucket *)a)->least, ((const struct bucket *)b)->least);
}

static int by_most(const void *a, const void *b)
{
    return COMPARE(((const struct bucket *)a)->most, ((const struct bucket *)b)->most);
}

/* The buckets of different runs may overlap, so each bound is found in its own order. */
static struct quantile find_quantile(const struct analysis *analysis, uint32_t percent)
{
    const struct profile *profile = analysis->profile;
    VECTOR(struct bucket) buckets = {0};
    struct quantile found = {0};
    uint64_t count = 0, rank;

    EACH (bucket, profile->buckets) {
        if (&profile->measures.items[bucket->measure] == analysis->shown->measure) {
            PUSH(buckets, *bucket);
            count = add_counts(count, bucket->count);
        }
    }
    rank = (uint64_t)(((unsigned __int128)count * percent + 99) / 100);
    /* A running kernel's counts differ a little. After a filter or damage, they are of other bills.
     */
    found.is_known =
        count && !is_filtered(analysis) &&
        fabs((double)count - (double)analysis->shown->bills.count) <= (double)count / 200;
    for (int is_upper = 0; found.is_known && is_upper < 2; is_upper++) {
        const struct bucket *bucket = buckets.items;

        SORT(buckets, is_upper ? by_most : by_least);
        for (uint64_t left = rank; left > bucket->count; bucket++)
            left -= bucket->count;
        *(is_upper ? &found.most : &found.least) = is_upper ? bucket->most : bucket->least;
    }
    if (found.most > analysis->shown->bills.max && found.least <= analysis->shown->bills.max)
        found.most = analysis->shown->bills.max;
    free(buckets.items);
    return found;
}

static void put_brief(FILE *file, const struct analysis *analysis, const char *before,
                      uint64_t amount)
{
    char *text = describe_briefly(analysis->shown->measure, amount);

    fputs(before, file);
    put_printable(file, text, "");
    free(text);
}

static void put_quantile(FILE *file, const struct analysis *analysis, const char *before,
                         uint32_t percent)
{
    struct quantile quantile = find_quantile(analysis, percent);

    if (quantile.is_known)
        put_brief(file, analysis, before, quantile.least);
    if (quantile.is_known && quantile.most != quantile.least)
        put_brief(file, analysis, " to ", quantile.most);
}

void print_bill_summary(FILE *file, const struct analysis *analysis)
{
    const struct weights *shown = analysis->shown;

    if (!shown->bills.count)
        return;
    fprintf(file, "%" PRIu64 " bill%s", shown->bills.count, shown->bills.count == 1 ? "" : "s");
    put_brief(file, analysis, ": mean ", mean_of(shown->total, shown->bills));
    put_quantile(file, analysis, "; median ", 50);
    put_quantile(file, analysis, "; p99 ", 99);
    put_brief(file, analysis, "; max ", shown->bills.max);
    fputs(".\n", file);
}

static bool is_same_path(const struct analysis *analysis, const struct stack *a,
                         const struct stack *b)
{
    for (uint32_t step = 0; a->depth == b->depth && step < a->depth; step++)
        if (stack_step(analysis, a, step)->function != stack_step(analysis, b, step)->function)
            return false;
    return a->depth == b->depth && a->key == b->key;
}

/* Fills `largest` with those that have the greatest maxima, one for each path, and counts them. */
static size_t find_largest(const struct analysis *analysis,
                           const struct stack *largest[LARGEST_ROWS])
{
    for (size_t count = 0; count < LARGEST_ROWS; count++) {
        largest[count] = NULL;
        EACH (stack, analysis->shown->stacks) {
            bool is_better = !largest[count] || stack->bills.max > largest[count]->bills.max;

            for (size_t earlier = 0; is_better && earlier < count; earlier++)
                is_better = !is_same_path(analysis, stack, largest[earlier]);
            largest[count] = is_better ? stack : largest[count];
        }
        if (!largest[count])
            return count;
    }
    return LARGEST_ROWS;
}

static const char *step_label(const struct analysis *analysis, const struct stack *stack,
                              uint32_t step)
{
    return analysis->functions.items[stack_step(analysis, stack, step)->function].label;
}

void print_largest_bills(const struct table *table, size_t top)
{
    const struct analysis *analysis = table->analysis;
    const struct stack *largest[LARGEST_ROWS];
    size_t count = find_largest(analysis, largest);

    if (count && top)
        fputs("\nThe largest single bills, each with its callers.\n", table->file);
    for (size_t row = 0; row < count && row < top; row++) {
        const struct stack *stack = largest[row];

        put_amount(table, stack->bills.max);
        fputs("  ", table->file);
        if (stack->key && analysis->shown->measure->has_object_keys) {
            put_printable(table->file, stack->key, "");
            fputs(": ", table->file);
        }
        for (uint32_t step = stack->depth; step--;) {
            put_printable(table->file, step_label(analysis, stack, step), "");
            fputs(step ? " < " : "\n", table->file);
        }
    }
}

void put_json_bills(struct json *json, uint64_t amount, struct bills bills)
{
    json_count(json, "count", bills.count);
    json_real(json, "mean", share_of((double)amount, (double)bills.count), MEAN_DIGITS);
    json_count(json, "max", bills.max);
}

static void put_json_quantile(struct json *json, const char *low, const char *high,
                              struct quantile quantile)
{
    json_count_or_null(json, low, quantile.least, quantile.is_known);
    json_count_or_null(json, high, quantile.most, quantile.is_known);
}

void put_json_bill_summary(struct json *json, const struct analysis *analysis)
{
    const struct stack *largest[LARGEST_ROWS];
    size_t count = find_largest(analysis, largest);

    json_object(json, "bills");
    put_json_bills(json, analysis->shown->total, analysis->shown->bills);
    put_json_quantile(json, "median_low", "median_high", find_quantile(analysis, 50));
    put_json_quantile(json, "p99_low", "p99_high", find_quantile(analysis, 99));
    json_array(json, "largest");
    for (size_t row = 0; row < count; row++) {
        json_object(json, NULL);
        json_count(json, "max", largest[row]->bills.max);
        json_string(json, "key", largest[row]->key);
        json_array(json, "stack");
        for (uint32_t step = 0; step < largest[row]->depth; step++)
            json_string(json, NULL, step_label(analysis, largest[row], step));
        json_end(json);
        json_end(json);
    }
    json_end(json);
    json_end(json);
}

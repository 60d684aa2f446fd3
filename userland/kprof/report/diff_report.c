/* Prints a comparison, as a table or as JSON. */
#include <inttypes.h>
#include <string.h>

#include "../base/json.h"
#include "../base/statistics.h"
#include "../base/text.h"
#include "bills.h"
#include "diff.h"
#include "report.h"

#define AMOUNT_WIDTH 13
#define AMOUNT_DIGITS 15

static const char *const side_names[] = {"old", "new"};

static const char *unit_of(const struct measure *measure)
{
    return amount_per_second(measure) ? "seconds" : measure->unit;
}

/* Enough to show one sample, or one nanosecond. */
static int decimals_of(const struct measure *measure)
{
    uint32_t rate = amount_per_second(measure);

    return rate ? (int)fmax(4, ceil(log10(rate))) : 0;
}

static int most_decimals(const struct comparison *comparison)
{
    return (int)fmax(decimals_of(measure_on(comparison, 0)),
                     decimals_of(measure_on(comparison, 1)));
}

static double share_on(const struct comparison *comparison, int side, const struct change *change)
{
    return share_of(change->ticks[side], (double)comparison->sides[side]->shown->total);
}

static bool compares_bills(const struct comparison *comparison)
{
    return shows_bills(comparison->sides[0]->shown) && shows_bills(comparison->sides[1]->shown);
}

static void print_side(FILE *file, const struct comparison *comparison, int side)
{
    char *total = describe_total(comparison->sides[side]->shown, false);

    fprintf(file, "%s: ", side_names[side]);
    put_printable(file, total, "");
    fputc('\n', file);
    if (compares_bills(comparison) && comparison->sides[side]->shown->bills.count) {
        fprintf(file, "%s: ", side_names[side]);
        print_bill_summary(file, comparison->sides[side]);
    }
    free(total);
}

/* Samples or cycles of time, with no rate to say how long each is. */
static bool assumes_one_rate(const struct comparison *comparison)
{
    const struct measure *measure = measure_on(comparison, 0);

    return comparison->options.is_absolute && measure->source != MEASURE_DECLARED &&
           !amount_per_second(measure);
}

static void print_legend(FILE *file, const struct comparison *comparison)
{
    const struct measure *measure = measure_on(comparison, 1);

    fprintf(file, "%s of %s ", comparison->options.is_absolute ? "Amounts" : "Shares",
            comparison->options.is_total ? "total" : "self");
    put_printable(file, is_cpu_time(measure) ? "time" : measure->name, "");
    fprintf(file, ".%s\n",
            comparison->has_noise ? " ~ marks a change that is within the noise, at 95% confidence."
                                  : "");
    if (comparison->options.is_absolute)
        fputs("change% is of the whole old profile. Both runs must have done the same work.\n",
              file);
    if (assumes_one_rate(comparison))
        fputs("Neither profile knows its clock's rate; the two rates are taken to be equal.\n",
              file);
    for (int side = 0; comparison->options.is_total && side < 2; side++)
        if (!comparison->sides[side]->shown->has_stacks)
            fprintf(file, "%s: Totals are estimated from call counts.\n", side_names[side]);
}

static void print_headings(FILE *file, const struct comparison *comparison)
{
    fputs(comparison->options.is_absolute ? "\n       change    change%"
                                          : "\n  change      old%    new%",
          file);
    for (int side = 0; side < 2; side++) {
        char *unit = printable(unit_of(measure_on(comparison, side)), "");
        char *heading = format_text("%s %s", side_names[side], unit);

        fprintf(file, " %*s", AMOUNT_WIDTH, heading);
        free(heading);
        free(unit);
    }
    fputs(compares_bills(comparison)
              ? "   old count   new count   old mean   new mean    old max    new max"
              : "   old calls   new calls",
          file);
    fputs(comparison->sides[0]->options.key_steps && !comparison->options.is_total ? "  key\n"
                                                                                   : "  function\n",
          file);
}

static void print_bills(FILE *file, const struct comparison *comparison,
                        const struct change *change)
{
    fprintf(file, " %11" PRIu64 " %11" PRIu64, change->bills[0].count, change->bills[1].count);
    for (int column = 0; column < 4; column++) {
        int side = column % 2;
        uint64_t amount = column < 2
                              ? mean_of(whole_amount(change->ticks[side]), change->bills[side])
                              : change->bills[side].max;
        struct brief_time time = brief_time(amount);

        if (amount_per_second(measure_on(comparison, side)))
            fprintf(file, " %*.*f%s", 10 - (int)strlen(time.unit), (int)time.decimals, time.value,
                    time.unit);
        else
            fprintf(file, " %10" PRIu64, amount);
    }
}

static void print_change(FILE *file, const struct comparison *comparison,
                         const struct change *change)
{
    char mark = change->is_noise ? '~' : ' ';

    if (comparison->options.is_absolute)
        fprintf(file, "%+*.*f %c %+8.2f", AMOUNT_WIDTH, most_decimals(comparison), change->amount,
                mark, change->size);
    else
        fprintf(file, "%+8.2f %c %7.2f %7.2f", change->points, mark,
                100 * share_on(comparison, 0, change), 100 * share_on(comparison, 1, change));
    for (int side = 0; side < 2; side++)
        fprintf(file, " %*.*f", AMOUNT_WIDTH, decimals_of(measure_on(comparison, side)),
                amount_on(comparison, side, change->ticks[side]));
    if (compares_bills(comparison))
        print_bills(file, comparison, change);
    else
        fprintf(file, " %11" PRIu64 " %11" PRIu64, change->calls[0], change->calls[1]);
    fputs("  ", file);
    put_printable(file, change->name, "");
    fputc('\n', file);
}

void print_diff(FILE *file, const struct comparison *comparison, size_t top)
{
    print_notes(file, comparison->sides[0], "! old: ");
    print_notes(file, comparison->sides[1], "! new: ");
    print_side(file, comparison, 0);
    print_side(file, comparison, 1);
    print_legend(file, comparison);
    print_caveats(file, comparison->sides[0], "old: ");
    print_caveats(file, comparison->sides[1], "new: ");
    print_headings(file, comparison);
    for (size_t row = 0; row < comparison->changes.count && row < top; row++)
        print_change(file, comparison, &comparison->changes.items[row]);
}

static void put_side(struct json *json, const struct comparison *comparison, int side)
{
    const struct analysis *analysis = comparison->sides[side];

    json_object(json, side_names[side]);
    put_json_summary(json, analysis);
    json_real(json, "amount", amount_on(comparison, side, (double)analysis->shown->total),
              AMOUNT_DIGITS);
    json_string(json, "amount_unit", unit_of(analysis->shown->measure));
    json_end(json);
}

static void put_change(struct json *json, const struct comparison *comparison,
                       const struct change *change)
{
    json_object(json, NULL);
    json_string(json, "name", change->name);
    for (int side = 0; side < 2; side++) {
        json_object(json, side_names[side]);
        json_count(json, "ticks", whole_amount(fmax(0, change->ticks[side])));
        json_real(json, "amount", amount_on(comparison, side, change->ticks[side]), AMOUNT_DIGITS);
        json_real(json, "share", share_on(comparison, side, change), 6);
        json_count(json, "calls", change->calls[side]);
        if (measure_on(comparison, side)->is_billed)
            put_json_bills(json, whole_amount(fmax(0, change->ticks[side])), change->bills[side]);
        json_end(json);
    }
    json_real(json, "share_change", change->points / 100, 6);
    if (comparison->has_common_unit)
        json_real(json, "amount_change", change->amount, AMOUNT_DIGITS);
    else
        json_string(json, "amount_change", NULL);
    json_bool(json, "within_noise", change->is_noise);
    json_end(json);
}

void print_json_diff(FILE *file, const struct comparison *comparison, size_t top)
{
    struct json json = {file, .line_depth = 2};

    json_object(&json, NULL);
    json_bool(&json, "absolute", comparison->options.is_absolute);
    json_bool(&json, "total", comparison->options.is_total);
    json_bool(&json, "assumes_equal_rates", assumes_one_rate(comparison));
    put_side(&json, comparison, 0);
    put_side(&json, comparison, 1);
    json_real(&json, "growth_percent", comparison->growth, 6);
    json_string(&json, "growth_function", comparison->worst ? comparison->worst->name : NULL);
    json_bool(&json, "above_threshold", is_above_threshold(comparison));
    json_array(&json, "functions");
    for (size_t row = 0; row < comparison->changes.count && row < top; row++)
        put_change(&json, comparison, &comparison->changes.items[row]);
    json_end(&json);
    json_end(&json);
}

void warn_of_growth(const struct comparison *comparison)
{
    const struct change *worst = comparison->worst;
    double wholes[2];

    for (int side = 0; side < 2; side++)
        wholes[side] = amount_on(comparison, side, (double)comparison->sides[side]->shown->total);
    if (comparison->options.is_absolute)
        warn("a function grew by %.2f%% of the old profile, more than %g: %s", comparison->growth,
             comparison->options.fail_above, worst->name);
    else
        warn("a function's share grew by %.2f points, more than %g: %s", comparison->growth,
             comparison->options.fail_above, worst->name);
    if (!comparison->options.is_absolute && comparison->has_common_unit && wholes[1] < wholes[0])
        warn("the new profile is smaller, and a share also grows when the rest shrinks; "
             "--absolute judges amounts");
}

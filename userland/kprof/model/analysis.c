#include "analysis.h"

#include <inttypes.h>
#include <string.h>

#include "../elf/elf_image.h"

struct weights *weights_from(const struct analysis *analysis, enum measure_source source)
{
    EACH (weights, analysis->weights)
        if (weights->measure->source == source)
            return weights;
    return NULL;
}

const struct weights *first_cpu_time(const struct analysis *analysis)
{
    EACH (weights, analysis->weights)
        if (is_cpu_time(weights->measure))
            return weights;
    return NULL;
}

const char *image_path(const struct analysis *analysis, uint32_t image)
{
    if (image == NO_IMAGE)
        return NULL;
    return analysis->elves[image] ? analysis->elves[image]->path
                                  : analysis->profile->images.items[image].name;
}

/* "of NAME", unless the unit says it all. */
static char *with_name(const struct measure *measure, const char *amount, const char *unit)
{
    if (is_cpu_time(measure) || strcmp(measure->name, unit) == 0)
        return format_text("%s %s", amount, unit);
    return format_text("%s %s %s%s", amount, unit, is_from_trace(measure) ? "" : "of ",
                       measure->name);
}

char *describe_amount(const struct measure *measure, uint64_t amount)
{
    char number[24];

    snprintf(number, sizeof number, "%" PRIu64, amount);
    return with_name(measure, number, measure->unit);
}

char *describe_total(const struct weights *weights, bool with_rate)
{
    const struct measure *measure = weights->measure;
    const char *seconds = is_cpu_time(measure) ? "CPU seconds" : "seconds";
    uint32_t per_second = amount_per_second(measure);
    char number[48], tail[96] = "", *amount, *whole;

    snprintf(number, sizeof number, "%.*f", measure->is_sampled ? 4 : 9,
             per_second ? (double)weights->total / per_second : 0);
    if (!measure->is_sampled)
        snprintf(tail, sizeof tail, ", %s",
                 per_second || measure->source != MEASURE_DECLARED ? "timed" : "counted exactly");
    else if (measure->is_billed)
        snprintf(tail, sizeof tail, ", from %" PRIu64 " samples", weights->bills.count);
    else if (per_second && with_rate)
        snprintf(tail, sizeof tail, " at %" PRIu32 " Hz, %s %s", per_second, number, seconds);
    else if (per_second)
        snprintf(tail, sizeof tail, ", %s %s", number, seconds);
    amount = per_second && !measure->is_sampled ? with_name(measure, number, seconds)
                                                : describe_amount(measure, weights->total);
    whole = format_text("%s%s", amount, tail);
    free(amount);
    return whole;
}

struct brief_time brief_time(uint64_t nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double value = (double)nanoseconds;
    unsigned unit = 0;

    for (; unit < 3 && value >= 999.95; unit++)
        value /= 1000;
    return (struct brief_time){value,
                               !unit || value >= 999.95 ? 0
                               : value >= 99.995        ? 1
                               : value >= 9.9995        ? 2
                                                        : 3,
                               units[unit]};
}

char *describe_briefly(const struct measure *measure, uint64_t amount)
{
    struct brief_time time = brief_time(amount);

    return amount_per_second(measure) == NANOSECOND_HZ
               ? format_text("%.*f%s", (int)time.decimals, time.value, time.unit)
               : format_text("%" PRIu64 " %s", amount, measure->unit);
}

uint64_t count_calls(const struct analysis *analysis)
{
    uint64_t calls = 0;

    EACH (function, analysis->functions)
        calls = add_counts(calls, add_counts(function->calls, function->recursive_calls));
    return calls;
}

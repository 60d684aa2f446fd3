#include "measure.h"

#include <string.h>

#include "memory.h"

static const struct measure times[MEASURE_DECLARED] = {
    {.source = MEASURE_TIME, .name = "time"},
    {.source = MEASURE_RUNNING, .name = "running"},
    {.source = MEASURE_BLOCKED, .name = "blocked"},
};

static struct measure time_in(enum measure_source source, const char *unit)
{
    struct measure measure = times[source];

    memcpy(measure.unit, unit, strlen(unit));
    return measure;
}

struct measure sampled_time(uint32_t sample_hz)
{
    struct measure measure = time_in(MEASURE_TIME, "samples");

    measure.is_sampled = true;
    measure.sample_hz = sample_hz;
    return measure;
}

struct measure exact_time(enum measure_source source, bool knows_cycle_rate)
{
    struct measure measure = time_in(source, knows_cycle_rate ? "ns" : "cycles");

    measure.is_by_function = true;
    return measure;
}

uint32_t amount_per_second(const struct measure *measure)
{
    if (measure->is_sampled)
        return measure->sample_hz;
    return strcmp(measure->unit, "ns") == 0 ? NANOSECOND_HZ : 0;
}

bool is_free_measure_name(const char *name)
{
    for (int source = 0; source < MEASURE_DECLARED; source++)
        if (strcmp(name, times[source].name) == 0)
            return false;
    return *name;
}

static const char *method(const struct measure *measure)
{
    return measure->is_sampled ? "sampled" : is_cpu_time(measure) ? "timed" : "counted exactly";
}

/* What follows "it" or "its NAME" in the message. */
static char *difference(const struct measure *earlier, const struct measure *later)
{
    if (earlier->is_sampled != later->is_sampled)
        return format_text("was %s, and the files before it were %s", method(later),
                           method(earlier));
    if (earlier->sample_hz != later->sample_hz)
        return format_text("was sampled at %lu Hz, and the files before it at %lu Hz",
                           (unsigned long)later->sample_hz, (unsigned long)earlier->sample_hz);
    if (strcmp(earlier->unit, later->unit) != 0)
        return format_text("is in %s, and that of the files before it in %s", later->unit,
                           earlier->unit);
    if (earlier->is_billed != later->is_billed)
        return format_text("was recorded in another way than in the files before it");
    if (strcmp(earlier->key, later->key) != 0 || earlier->has_object_keys != later->has_object_keys)
        return format_text("has other keys than in the files before it");
    return NULL;
}

char *measure_mismatch(const struct measure *earlier, const struct measure *later)
{
    char *detail = difference(earlier, later), *message;
    bool is_declared = later->source == MEASURE_DECLARED;

    if (!detail)
        return NULL;
    if (!is_declared && !earlier->is_sampled && !later->is_sampled)
        message = format_text("only some of the %s know their cycle rate, so their times cannot be"
                              " summed",
                              is_from_trace(later) ? "traces" : "timed files");
    else
        message = format_text("%s%s %s; compare them with `kprof diff` instead",
                              is_declared ? "its measure " : "it", is_declared ? later->name : "",
                              detail);
    free(detail);
    return message;
}

/* What a trace adds to the JSON report. */
#include <inttypes.h>

#include "../base/text.h"
#include "../trace/account.h"
#include "report.h"

void put_json_call_times(FILE *file, const struct analysis *analysis, uint32_t function)
{
    const struct function_account *sums = &analysis->account->functions[function];

    fprintf(file, ", \"blocked\": %" PRIu64 ", \"partial_calls\": %" PRIu64, sums->blocked,
            sums->partial_calls);
    if (sums->durations.count)
        fprintf(file,
                ", \"min\": %" PRIu64 ", \"median\": %" PRIu64 ", \"p99\": %" PRIu64
                ", \"max\": %" PRIu64,
                sums->durations.min, histogram_percentile(&sums->durations, 50),
                histogram_percentile(&sums->durations, 99), sums->durations.max);
    else
        fputs(", \"min\": null, \"median\": null, \"p99\": null, \"max\": null", file);
}

static void put_threads(FILE *file, const struct account *account, size_t top)
{
    uint32_t *order = rank_threads(account);

    fputs(",\n\"threads\": [", file);
    for (size_t row = 0; row < account->timeline->threads.count && row < top; row++) {
        const struct thread *thread = account->timeline->threads.items[order[row]];
        const struct thread_account *sums = &account->threads[order[row]];

        fprintf(file, "%s\n{\"name\": ", row ? "," : "");
        put_json_string(file, thread->name);
        fprintf(file,
                ", \"id\": %" PRIu64 ", \"run\": %" PRIu32 ", \"running\": %" PRIu64
                ", \"blocked\": %" PRIu64 ", \"turns\": %" PRIu64 "}",
                thread->id, thread->run + 1, sums->running, sums->blocked, sums->turns);
    }
    fputc(']', file);
    free(order);
}

static void put_interrupts(FILE *file, const struct analysis *analysis, size_t top)
{
    const struct account *account = analysis->account;

    fputs(",\n\"longest_interrupts\": [", file);
    for (unsigned row = 0; row < account->longest_count && row < top; row++) {
        const struct interrupt *interrupt = &account->longest[row];
        const struct thread *thread = account->timeline->threads.items[interrupt->thread];

        fprintf(file, "%s\n{\"name\": ", row ? "," : "");
        put_json_string(file, analysis->functions.items[interrupt->function].name);
        fputs(", \"interrupted\": ", file);
        put_json_string(file, analysis->functions.items[interrupt->interrupted].name);
        fprintf(file,
                ", \"total\": %" PRIu64 ", \"blocked\": %" PRIu64 ", \"at\": %" PRIu64
                ", \"cpu\": %" PRIu32 ", \"thread\": %" PRIu64 ", \"run\": %" PRIu32 "}",
                interrupt->running, interrupt->blocked, interrupt->began, interrupt->cpu,
                thread->id, thread->run + 1);
    }
    fputc(']', file);
}

static void put_marks(FILE *file, const struct account *account, size_t top)
{
    fputs(",\n\"marks\": [", file);
    for (size_t row = 0; row < account->marks.count && row < top; row++) {
        const struct mark_account *mark = &account->marks.items[row];

        fprintf(file, "%s\n{\"label\": ", row ? "," : "");
        put_json_string(file, mark->label);
        fprintf(file,
                ", \"count\": %" PRIu64 ", \"first\": %" PRIu64 ", \"last\": %" PRIu64
                ", \"min_value\": %" PRIu64 ", \"max_value\": %" PRIu64 "}",
                mark->count, mark->first, mark->last, mark->min_value, mark->max_value);
    }
    fputc(']', file);
}

static void put_ending_rows(FILE *file, const struct analysis *analysis, const ending_rows *rows,
                            bool are_events)
{
    fprintf(file, ",\n\"%s\": [", are_events ? "last_events" : "open_calls");
    EACH (row, *rows) {
        fprintf(file, "%s{\"name\": ", row > rows->items ? ", " : "");
        put_json_string(file, row->function == NO_FUNCTION
                                  ? row->detail
                                  : analysis->functions.items[row->function].name);
        if (are_events)
            fprintf(file, ", \"event\": \"%s\"", row->what);
        if (row->has_time)
            fprintf(file, ", \"at\": %" PRIu64 "}", row->time);
        else
            fputs(", \"at\": null}", file);
    }
    fputc(']', file);
}

static void put_endings(FILE *file, const struct analysis *analysis)
{
    const struct endings *endings = &analysis->account->endings;

    fputs(",\n\"endings\": [", file);
    EACH (ending, endings->all) {
        fprintf(file, "%s\n{\"cpu\": %" PRIu32 ", \"thread\": %" PRIu64 ", \"run\": %" PRIu32,
                ending > endings->all.items ? "," : "", ending->cpu,
                trace_thread(analysis, ending->thread)->id, ending->run + 1);
        put_ending_rows(file, analysis, &ending->open_calls, false);
        put_ending_rows(file, analysis, &ending->last_events, true);
        fputc('}', file);
    }
    fputc(']', file);
}

void put_json_trace(FILE *file, const struct analysis *analysis, size_t top)
{
    const struct account *account = analysis->account;
    const struct replay_totals *totals = &account->timeline->totals;

    fprintf(file,
            "\"trace\": {\"events\": %" PRIu64 ", \"span\": %" PRIu64
            ", \"runs\": %zu, \"migrations\": %" PRIu64 ", \"cpus\": [",
            totals->events, totals->span, analysis->profile->recordings.count, totals->migrations);
    for (uint32_t cpu = 0; cpu < analysis->profile->cpus; cpu++)
        fprintf(file, "%s%" PRIu64, cpu ? ", " : "", account->cpus[cpu]);
    fputs("],\n\"repairs\": {", file);
    for (enum repair repair = 0; repair < REPAIRS; repair++)
        fprintf(file, "%s\"%s\": %" PRIu64, repair ? ", " : "", repair_names[repair],
                totals->repairs[repair]);
    fputc('}', file);
    put_threads(file, account, top);
    put_interrupts(file, analysis, top);
    put_marks(file, account, top);
    put_endings(file, analysis);
    fputs("},\n", file);
}

/* What a trace adds to the JSON report. */
#include "../trace/account.h"
#include "report.h"
#include "trace_report.h"

static void put_threads(struct json *json, const struct account *account, size_t top)
{
    uint32_t *order = rank_threads(account);

    json_array(json, "threads");
    for (size_t row = 0; row < account->timeline->threads.count && row < top; row++) {
        const struct thread *thread = account->timeline->threads.items[order[row]];
        const struct thread_account *sums = &account->threads[order[row]];

        json_object(json, NULL);
        json_string(json, "name", thread->name);
        json_count(json, "id", thread->id);
        json_count(json, "run", thread->run + 1);
        json_count(json, "running", sums->total.running);
        json_count(json, "blocked", sums->total.blocked);
        json_count(json, "turns", sums->turns);
        json_end(json);
    }
    json_end(json);
    free(order);
}

static void put_whereabouts(struct json *json, const struct account *account, uint32_t cpu,
                            uint32_t thread)
{
    json_count(json, "cpu", cpu);
    json_count(json, "thread", account->timeline->threads.items[thread]->id);
    json_count(json, "run", account->timeline->threads.items[thread]->run + 1);
}

static void put_interrupts(struct json *json, const struct analysis *analysis, size_t top)
{
    const struct account *account = analysis->account;

    json_array(json, "longest_interrupts");
    for (unsigned row = 0; row < account->longest_count && row < top; row++) {
        const struct interrupt *interrupt = &account->longest[row];

        json_object(json, NULL);
        json_string(json, "name", analysis->functions.items[interrupt->function].name);
        json_string(json, "interrupted", analysis->functions.items[interrupt->interrupted].name);
        put_json_label(json, "label", &analysis->functions.items[interrupt->function]);
        put_json_label(json, "interrupted_label",
                       &analysis->functions.items[interrupt->interrupted]);
        json_count(json, "total", interrupt->running);
        json_count(json, "blocked", interrupt->blocked);
        json_count(json, "at", interrupt->began);
        put_whereabouts(json, account, interrupt->cpu, interrupt->thread);
        json_end(json);
    }
    json_end(json);
}

static void put_marks(struct json *json, const struct account *account, size_t top)
{
    json_array(json, "marks");
    for (size_t row = 0; row < account->marks.count && row < top; row++) {
        const struct mark_account *mark = &account->marks.items[row];

        json_object(json, NULL);
        json_string(json, "label", mark->label);
        json_count(json, "count", mark->count);
        json_count(json, "first", mark->first);
        json_count(json, "last", mark->last);
        json_count(json, "min_value", mark->min_value);
        json_count(json, "max_value", mark->max_value);
        json_end(json);
    }
    json_end(json);
}

static void put_ending_rows(struct json *json, const struct analysis *analysis,
                            const ending_rows *rows, bool are_events)
{
    json_array(json, are_events ? "last_events" : "open_calls");
    EACH (row, *rows) {
        json_object(json, NULL);
        json_string(json, "name",
                    row->function == NO_FUNCTION ? row->detail
                                                 : analysis->functions.items[row->function].name);
        if (row->function != NO_FUNCTION)
            put_json_label(json, "label", &analysis->functions.items[row->function]);
        if (are_events)
            json_string(json, "event", row->what);
        json_count_or_null(json, "at", row->time, row->has_time);
        json_end(json);
    }
    json_end(json);
}

static void put_endings(struct json *json, const struct analysis *analysis)
{
    json_array(json, "endings");
    EACH (ending, analysis->account->endings.all) {
        json_object(json, NULL);
        put_whereabouts(json, analysis->account, ending->cpu, ending->thread);
        put_ending_rows(json, analysis, &ending->open_calls, false);
        put_ending_rows(json, analysis, &ending->last_events, true);
        json_end(json);
    }
    json_end(json);
}

void put_json_trace(struct json *json, const struct analysis *analysis, size_t top)
{
    const struct account *account = analysis->account;
    const struct replay_totals *totals = &account->timeline->totals;

    json_object(json, "trace");
    json_count(json, "events", totals->events);
    json_count(json, "span", totals->span);
    json_count(json, "runs", analysis->profile->recordings.count);
    json_count(json, "migrations", totals->migrations);
    json_array(json, "cpus");
    for (uint32_t cpu = 0; cpu < analysis->profile->cpus; cpu++)
        json_count(json, NULL, account->cpus[cpu]);
    json_end(json);
    json_object(json, "repairs");
    for (enum repair repair = 0; repair < REPAIRS; repair++)
        json_count(json, repair_names[repair], totals->repairs[repair]);
    json_end(json);
    put_threads(json, account, top);
    put_interrupts(json, analysis, top);
    put_marks(json, account, top);
    put_endings(json, analysis);
    json_end(json);
}

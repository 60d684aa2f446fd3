/* The report as JSON. */
#include <string.h>

#include "../base/statistics.h"
#include "../model/adjacency.h"
#include "../model/labels.h"
#include "bills.h"
#include "report.h"
#include "trace_report.h"

#define SHARE_DIGITS 6
#define TOTAL_DIGITS 15

/* Leaves the row open. */
static void begin_row(struct json *json, const struct weights *shown, const char *name,
                      uint64_t self)
{
    json_object(json, NULL);
    json_string(json, "name", name);
    json_count(json, "self", self);
    json_real(json, "share", share_of((double)self, (double)shown->total), SHARE_DIGITS);
    if (shown->measure->is_sampled) {
        struct bounds bounds =
            share_bounds(samples_in(shown, (double)self), samples_in(shown, (double)shown->total));

        json_real(json, "share_low", bounds.low, SHARE_DIGITS);
        json_real(json, "share_high", bounds.high, SHARE_DIGITS);
    }
}

static void put_edges(struct json *json, const struct analysis *analysis,
                      const struct adjacency *groups, uint32_t function, bool are_callers)
{
    json_array(json, are_callers ? "callers" : "callees");
    for (uint32_t index = groups->first[function]; index < groups->first[function + 1]; index++) {
        const struct edge *edge = &groups->edges[index];
        uint32_t other = are_callers ? edge->caller : edge->callee;

        json_object(json, NULL);
        json_count(json, "id", other);
        json_string(json, "name", analysis->functions.items[other].name);
        put_json_label(json, "label", &analysis->functions.items[other]);
        json_count(json, "calls", edge->calls);
        json_real(json, "ticks", edge->amount, TOTAL_DIGITS);
        if (analysis->beside)
            json_count(json, analysis->beside->name, edge->beside);
        json_end(json);
    }
    json_end(json);
}

static void put_spread(struct json *json, const struct spread *spread)
{
    json_count(json, "partial_calls", spread->partial_calls);
    json_count_or_null(json, "min", spread->min, spread->count);
    json_count_or_null(json, "median", spread->median, spread->count);
    json_count_or_null(json, "p99", spread->p99, spread->count);
    json_count_or_null(json, "max", spread->max, spread->count);
}

static void put_symbol(struct json *json, const struct elf_image *elf, uint32_t name)
{
    char *plain = demangle(elf->names.items[name].text);

    json_string(json, NULL, plain);
    free(plain);
}

static void put_names(struct json *json, const struct analysis *analysis,
                      const struct function *function)
{
    name_indexes names = names_of(analysis, function);

    put_json_label(json, "label", function);
    if (names.count > 1) {
        json_array(json, "other_names");
        EACH (name, names)
            if (*name != function->identity.name)
                put_symbol(json, analysis->elves[function->image], *name);
        json_end(json);
    }
    if (function->identity.doubt) {
        json_array(json, "may_be");
        EACH (rival, function->identity.rivals)
            put_symbol(json, analysis->elves[function->image], *rival);
        json_end(json);
    }
    free(names.items);
}

static void put_functions(struct json *json, const struct analysis *analysis,
                          struct report_options options)
{
    struct adjacency callers = group_edges(analysis, false), callees = group_edges(analysis, true);
    ranking order = rank_functions(analysis, false, options.top);

    json_array(json, "functions");
    EACH (index, order) {
        const struct function *function = &analysis->functions.items[*index];

        begin_row(json, analysis->shown, function->name, function->self);
        put_names(json, analysis, function);
        json_real(json, "total", function->total, TOTAL_DIGITS);
        json_count(json, "calls", function->calls);
        json_count(json, "recursive_calls", function->recursive_calls);
        json_count(json, "cycle", function->cycle);
        json_count(json, "id", *index);
        json_address(json, "address", function->address);
        json_bool(json, "inlined", function->inlined);
        json_string(json, "image",
                    function->image == NO_IMAGE
                        ? NULL
                        : analysis->profile->images.items[function->image].name);
        if (analysis->beside)
            json_count(json, analysis->beside->name, function->beside);
        if (analysis->shown->measure->is_billed)
            put_json_bills(json, whole_amount(function->total), function->bills);
        if (analysis->spreads)
            put_spread(json, &analysis->spreads[*index]);
        if (!options.flat) {
            put_edges(json, analysis, &callers, *index, true);
            put_edges(json, analysis, &callees, *index, false);
        }
        json_end(json);
    }
    json_end(json);
    free(order.items);
    adjacency_free(&callers);
    adjacency_free(&callees);
}

static void put_groups(struct json *json, const struct analysis *analysis,
                       struct report_options options)
{
    group_list groups = group_amounts(analysis, options.by, NO_FUNCTION);

    json_string(json, "rows_caveat", grouping_caveat(analysis, &groups, options.by));
    json_array(json, "rows");
    for (size_t row = 0; row < groups.count && row < options.top; row++) {
        char *name = group_plain_name(analysis, &groups.items[row], options.by);

        begin_row(json, analysis->shown, name, groups.items[row].amount);
        if (strcmp(name, groups.items[row].name) != 0)
            json_string(json, "label", groups.items[row].name);
        if (analysis->shown->measure->is_billed)
            put_json_bills(json, groups.items[row].amount, groups.items[row].bills);
        free(name);
        json_end(json);
    }
    json_end(json);
    groups_free(&groups);
}

static void put_damage(struct json *json, const struct analysis *analysis)
{
    const struct damage *damage = &analysis->profile->damage;

    json_bool(json, "complete", !damage->inputs && !analysis->is_damaged);
    if (!damage->inputs)
        return;
    json_object(json, "damage");
    json_count(json, "inputs", damage->inputs);
    json_count(json, "cut_inputs", damage->cut_inputs);
    json_count(json, "lost_records", damage->lost_records);
    json_count(json, "kept_records", damage->kept_records);
    json_count(json, "lost_lines", damage->lost_lines);
    json_count(json, "unreadable_bytes", damage->unreadable_bytes);
    json_end(json);
}

static void put_measure(struct json *json, const struct weights *shown)
{
    const struct measure *measure = shown->measure;

    json_string(json, "measure", measure->name);
    json_bool(json, "exact", !measure->is_sampled);
    json_string(json, "key", measure->key[0] ? measure->key : NULL);
    json_count(json, "ticks", shown->total);
    json_count(json, "unfiltered_ticks", shown->unfiltered);
    json_count(json, "rate_hz", amount_per_second(measure));
    json_string(json, "unit", measure->unit);
    json_string(json, "totals", shown->has_stacks || shows_bills(shown) ? "measured" : "estimated");
}

void put_json_summary(struct json *json, const struct analysis *analysis)
{
    json_array(json, "notes");
    EACH (note, analysis->notes)
        json_string(json, NULL, *note);
    json_end(json);
    json_array(json, "caveats");
    EACH (caveat, analysis->caveats)
        json_string(json, NULL, *caveat);
    json_end(json);
    json_count_or_null(json, "duration_ns", analysis->profile->run.nanoseconds,
                       analysis->profile->run.nanoseconds);
    if (analysis->profile->run.flags & KPROF_RUN_EMULATED) {
        json_count(json, "returns", analysis->profile->run.returns);
        json_count(json, "unmatched_returns", analysis->profile->run.unmatched_returns);
    }
    put_damage(json, analysis);
    put_measure(json, analysis->shown);
    if (analysis->shown->measure->is_billed)
        put_json_bill_summary(json, analysis);
}

void print_json_report(FILE *file, const struct analysis *analysis, struct report_options options)
{
    struct json json = {file, .line_depth = 2};

    json_object(&json, NULL);
    put_json_summary(&json, analysis);
    json_string(&json, "by", grouping_names[options.by]);
    if (analysis->account)
        put_json_trace(&json, analysis, options.top);
    if (options.by == BY_FUNCTION)
        put_functions(&json, analysis, options);
    else
        put_groups(&json, analysis, options);
    json_end(&json);
}

/* The report as JSON. Addresses are strings, because many readers keep only 53 bits of a number. */
#include <inttypes.h>

#include "../base/statistics.h"
#include "../base/text.h"
#include "../model/adjacency.h"
#include "report.h"

static void put_name_and_self(FILE *file, const struct analysis *analysis, size_t row,
                              const char *name, uint64_t ticks)
{
    fprintf(file, "%s\n{\"name\": ", row ? "," : "");
    put_json_string(file, name);
    fprintf(file, ", \"self\": %" PRIu64 ", \"share\": %.6g", ticks,
            share_of((double)ticks, (double)analysis->ticks));
    if (!analysis->profile->is_timed) {
        struct bounds bounds = share_bounds((double)ticks, (double)analysis->ticks);

        fprintf(file, ", \"share_low\": %.6g, \"share_high\": %.6g", bounds.low, bounds.high);
    }
}

static void put_edges(FILE *file, const struct analysis *analysis, const struct adjacency *groups,
                      uint32_t function, bool are_callers)
{
    fprintf(file, ", \"%s\": [", are_callers ? "callers" : "callees");
    for (uint32_t index = groups->first[function]; index < groups->first[function + 1]; index++) {
        const struct edge *edge = &groups->edges[index];
        uint32_t other = are_callers ? edge->caller : edge->callee;

        fprintf(file,
                "%s{\"id\": %" PRIu32 ", \"name\": ", index > groups->first[function] ? ", " : "",
                other);
        put_json_string(file, analysis->functions.items[other].name);
        fprintf(file, ", \"calls\": %" PRIu64 ", \"ticks\": %.15g", edge->calls, edge->ticks);
        if (analysis->account)
            fprintf(file, ", \"blocked\": %" PRIu64, edge->blocked);
        fputc('}', file);
    }
    fputc(']', file);
}

static void put_functions(FILE *file, const struct analysis *analysis,
                          struct report_options options)
{
    struct adjacency callers = group_edges(analysis, false), callees = group_edges(analysis, true);
    uint32_t *order = rank_functions(analysis, false);

    fputs("\"functions\": [", file);
    for (size_t row = 0; row < analysis->functions.count && row < options.top; row++) {
        const struct function *function = &analysis->functions.items[order[row]];

        put_name_and_self(file, analysis, row, function->name, function->self);
        fprintf(file,
                ", \"total\": %.15g, \"calls\": %" PRIu64 ", \"recursive_calls\": %" PRIu64
                ", \"cycle\": %" PRIu32 ", \"id\": %" PRIu32 ", \"address\": \"0x%" PRIx64
                "\", \"inlined\": %s, \"image\": ",
                function->total, function->calls, function->recursive_calls, function->cycle,
                order[row], function->address, function->inlined ? "true" : "false");
        put_json_string(file, function->image == NO_IMAGE
                                  ? NULL
                                  : analysis->profile->images.items[function->image].name);
        if (analysis->account)
            put_json_call_times(file, analysis, order[row]);
        if (!options.flat) {
            put_edges(file, analysis, &callers, order[row], true);
            put_edges(file, analysis, &callees, order[row], false);
        }
        fputc('}', file);
    }
    free(order);
    adjacency_free(&callers);
    adjacency_free(&callees);
}

static void put_groups(FILE *file, const struct analysis *analysis, struct report_options options)
{
    group_list groups = group_ticks(analysis, options.by);

    fputs("\"rows\": [", file);
    for (size_t row = 0; row < groups.count && row < options.top; row++) {
        put_name_and_self(file, analysis, row, groups.items[row].name, groups.items[row].ticks);
        fputc('}', file);
    }
    groups_free(&groups);
}

static void put_damage(FILE *file, const struct analysis *analysis)
{
    const struct damage *damage = &analysis->profile->damage;

    fprintf(file, "\"complete\": %s,\n", damage->inputs || analysis->is_damaged ? "false" : "true");
    if (damage->inputs)
        fprintf(file,
                "\"damage\": {\"inputs\": %" PRIu64 ", \"cut_inputs\": %" PRIu64
                ", \"lost_records\": %" PRIu64 ", \"kept_records\": %" PRIu64
                ", \"lost_lines\": %" PRIu64 ", \"unreadable_bytes\": %" PRIu64 "},\n",
                damage->inputs, damage->cut_inputs, damage->lost_records, damage->kept_records,
                damage->lost_lines, damage->unreadable_bytes);
}

void print_json_report(FILE *file, const struct analysis *analysis, struct report_options options)
{
    fputs("{\"notes\": [", file);
    EACH (note, analysis->notes) {
        fputs(note > analysis->notes.items ? ", " : "", file);
        put_json_string(file, *note);
    }
    fputs("],\n", file);
    put_damage(file, analysis);
    fprintf(file,
            "\"ticks\": %" PRIu64 ", \"rate_hz\": %" PRIu32
            ", \"unit\": \"%s\", \"totals\": \"%s\", \"by\": \"%s\",\n",
            analysis->ticks, analysis->profile->rate_hz, tick_unit(analysis->profile),
            analysis->has_stacks ? "measured" : "estimated", grouping_names[options.by]);
    if (analysis->account)
        put_json_trace(file, analysis, options.top);
    if (options.by == BY_FUNCTION)
        put_functions(file, analysis, options);
    else
        put_groups(file, analysis, options);
    fputs("\n]}\n", file);
}

#include "calls.h"

#include "../base/statistics.h"

#define THOUSAND 1000.0 /* estimates have fractions */
#define SLIGHT_CLAIM 1e-30

struct placed_count {
    struct listed_place place;
    uint64_t count;
};
typedef VECTOR(struct placed_count) placed_counts;

static uint32_t claim_listing(const struct ledger *ledger, const struct function *function)
{
    const struct analysis *analysis = ledger->analysis;
    double claim =
        share_of(4 * (double)function->self + function->total, (double)analysis->shown->total) +
        SLIGHT_CLAIM * (1 + (double)function->calls);

    if (!function->has_symbol || function->is_hidden)
        return 0;
    return place_in_listings(ledger->listings, analysis->elves[function->image], function->address,
                             claim)
        .listing;
}

static void put_functions(struct json *json, struct bulk *bulk, const struct ledger *ledger)
{
    const struct analysis *analysis = ledger->analysis;

    PUT_COLUMN(bulk, json, "functionFrame", function, analysis->functions,
               ledger->function_frames[function - analysis->functions.items]);
    PUT_COLUMN(bulk, json, "functionListing", function, analysis->functions,
               claim_listing(ledger, function));
    PUT_COLUMN(bulk, json, "functionCalls", function, analysis->functions, function->calls);
    PUT_COLUMN(bulk, json, "functionRecursive", function, analysis->functions,
               function->recursive_calls);
    PUT_COLUMN(bulk, json, "functionEstimate", function, analysis->functions,
               analysis->shown->has_stacks ? 0 : whole_amount(THOUSAND * function->total));
}

/* A function that is inlined into itself shares its frame, and the page must not count it twice. */
static bool is_within_one_frame(const struct ledger *ledger, const struct edge *edge)
{
    return !ledger->analysis->shown->has_stacks && edge->caller != edge->callee &&
           ledger->function_frames[edge->caller] == ledger->function_frames[edge->callee];
}

/* The stacks tell of the others. */
static void put_edges(struct json *json, struct bulk *bulk, const struct ledger *ledger)
{
    const struct analysis *analysis = ledger->analysis;
    VECTOR(struct edge) edges = {0};

    EACH (edge, analysis->edges)
        if (edge->calls || is_within_one_frame(ledger, edge))
            PUSH(edges, *edge);
    PUT_COLUMN(bulk, json, "edgeCaller", edge, edges, ledger->function_frames[edge->caller]);
    PUT_COLUMN(bulk, json, "edgeCallee", edge, edges, ledger->function_frames[edge->callee]);
    PUT_COLUMN(bulk, json, "edgeCalls", edge, edges, edge->calls);
    PUT_COLUMN(bulk, json, "edgeEstimate", edge, edges,
               analysis->shown->has_stacks ? 0 : whole_amount(THOUSAND * edge->amount));
    free(edges.items);
}

static void add_placed(placed_counts *counts, const struct ledger *ledger, uint32_t image,
                       uint64_t address, uint64_t count)
{
    struct listed_place place =
        place_in_listings(ledger->listings, ledger->analysis->elves[image], address, 0);

    if (place.listing)
        PUSH(*counts, (struct placed_count){place, count});
}

/* Frees them. */
static void put_placed(struct json *json, struct bulk *bulk, const char *key, placed_counts counts)
{
    json_object(json, key);
    PUT_COLUMN(bulk, json, "listing", item, counts, item->place.listing);
    PUT_COLUMN(bulk, json, "offset", item, counts, item->place.offset);
    PUT_COLUMN(bulk, json, "count", item, counts, item->count);
    json_end(json);
    free(counts.items);
}

void put_calls(struct json *json, struct bulk *bulk, const struct ledger *ledger)
{
    const struct profile *profile = ledger->analysis->profile;
    placed_counts calls = {0}, runs = {0};

    put_functions(json, bulk, ledger);
    put_edges(json, bulk, ledger);
    EACH (arc, profile->arcs)
        if (arc->origin == KPROF_FROM_SITE && !shows_bills(ledger->analysis->shown))
            add_placed(&calls, ledger, arc->site_image, arc->site, arc->calls);
    EACH (block, profile->blocks)
        add_placed(&runs, ledger, block->image, block->address, block->runs);
    put_placed(json, bulk, "callsFrom", calls);
    put_placed(json, bulk, "blockRuns", runs);
}

/*
 * Inclusive time without stacks, as gprof estimates it: a callee's time is shared among its callers
 * by their numbers of calls, and a cycle is treated as one callee. Tarjan's algorithm finds the
 * cycles, callees first, in one pass.
 */
#include "../model/adjacency.h"
#include "counts.h"

#define FINISHED UINT32_MAX

struct node {
    uint32_t visit, lowest; /* visit is 0 until reached, and FINISHED once in a component */
    uint32_t next_edge;
    uint32_t component; /* its first-visited member */
    double amount_per_call;
};

struct estimator {
    struct analysis *analysis;
    struct adjacency callees;
    struct node *nodes;
    VECTOR(uint32_t) path, open;
    uint32_t visits, cycles;
};

static void finish_component(struct estimator *estimator, uint32_t root)
{
    const struct adjacency *callees = &estimator->callees;
    uint32_t *end = estimator->open.items + estimator->open.count, *first = end;
    double amount = 0, calls = 0;

    do
        estimator->nodes[*--first].component = root;
    while (*first != root);
    estimator->cycles += end - first > 1;
    for (const uint32_t *member = first; member < end; member++) {
        struct function *function = &estimator->analysis->functions.items[*member];

        function->cycle = end - first > 1 ? estimator->cycles : 0;
        calls += (double)function->calls;
        for (uint32_t index = callees->first[*member]; index < callees->first[*member + 1];
             index++) {
            const struct edge *edge = &callees->edges[index];

            if (estimator->nodes[edge->callee].visit == FINISHED)
                function->total +=
                    (double)edge->calls * estimator->nodes[edge->callee].amount_per_call;
            else if (edge->callee != *member)
                calls -= (double)edge->calls;
        }
        amount += function->total;
    }
    for (const uint32_t *member = first; member < end; member++) {
        estimator->nodes[*member].visit = FINISHED;
        estimator->nodes[*member].amount_per_call = calls > 0 ? amount / calls : 0;
    }
    estimator->open.count -= (size_t)(end - first);
}

static void enter(struct estimator *estimator, uint32_t function)
{
    estimator->visits++;
    estimator->nodes[function] = (struct node){.visit = estimator->visits,
                                               .lowest = estimator->visits,
                                               .next_edge = estimator->callees.first[function]};
    PUSH(estimator->path, function);
    PUSH(estimator->open, function);
}

static void search_from(struct estimator *estimator, uint32_t start)
{
    for (enter(estimator, start); estimator->path.count;) {
        uint32_t function = estimator->path.items[estimator->path.count - 1];
        struct node *node = &estimator->nodes[function];

        if (node->next_edge == estimator->callees.first[function + 1]) {
            estimator->path.count--;
            if (node->lowest == node->visit)
                finish_component(estimator, function);
        } else {
            uint32_t callee = estimator->callees.edges[node->next_edge].callee;
            const struct node *next = &estimator->nodes[callee];

            /* The edge is looked at again when its callee has been searched. */
            if (next->visit == 0) {
                enter(estimator, callee);
                continue;
            }
            if (next->visit != FINISHED && next->lowest < node->lowest)
                node->lowest = next->lowest;
            node->next_edge++;
        }
    }
}

void estimate_totals(struct analysis *analysis)
{
    struct estimator estimator = {.analysis = analysis,
                                  .callees = group_edges(analysis, true),
                                  .nodes =
                                      allocate(analysis->functions.count, sizeof *estimator.nodes)};

    for (uint32_t function = 0; function < analysis->functions.count; function++)
        if (estimator.nodes[function].visit == 0)
            search_from(&estimator, function);
    EACH (edge, analysis->edges)
        if (estimator.nodes[edge->caller].component != estimator.nodes[edge->callee].component)
            edge->amount += (double)edge->calls * estimator.nodes[edge->callee].amount_per_call;
    adjacency_free(&estimator.callees);
    free(estimator.nodes);
    free(estimator.path.items);
    free(estimator.open.items);
}

#include "adjacency.h"

struct adjacency group_edges(const struct analysis *analysis, bool by_caller)
{
    struct adjacency groups = {allocate(analysis->functions.count + 2, sizeof *groups.first),
                               allocate(analysis->edges.count, sizeof *groups.edges)};

    /* A counting sort. The counts sit one place up, and filling the groups moves them down. */
    EACH (edge, analysis->edges)
        groups.first[(by_caller ? edge->caller : edge->callee) + 2]++;
    for (size_t function = 0; function < analysis->functions.count; function++)
        groups.first[function + 2] += groups.first[function + 1];
    EACH (edge, analysis->edges)
        groups.edges[groups.first[(by_caller ? edge->caller : edge->callee) + 1]++] = *edge;
    return groups;
}

void adjacency_free(struct adjacency *adjacency)
{
    free(adjacency->first);
    free(adjacency->edges);
}

int compare_edges(const void *a, const void *b)
{
    const struct edge *left = a, *right = b;

    return left->amount != right->amount ? COMPARE(right->amount, left->amount)
                                         : COMPARE(right->calls, left->calls);
}

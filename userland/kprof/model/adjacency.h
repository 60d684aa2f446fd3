/* The edges of an analysis, grouped by one of their ends. */
#ifndef ADJACENCY_H
#define ADJACENCY_H

#include "analysis.h"

/* Those of function f are edges[first[f]] up to edges[first[f + 1]]. */
struct adjacency {
    uint32_t *first;
    struct edge *edges;
};

struct adjacency group_edges(const struct analysis *analysis, bool by_caller);
void adjacency_free(struct adjacency *adjacency);

/* For qsort: the largest amount first, then the most calls. */
int compare_edges(const void *a, const void *b);

#endif

/* Analyses the counts of a profile: its samples, with or without stacks, and its arcs. */
#ifndef COUNTS_H
#define COUNTS_H

#include "../model/resolver.h"

/* stacks.c. Gives each measure that is weighed its stacks, unless it is a trace's. */
void build_stacks(struct analysis *analysis);

/* graph.c. Sums the shown measure, and the calls, by function and by pair of functions. */
void build_graph(struct analysis *analysis);

/* estimate.c. Finds totals where there are no stacks. */
void estimate_totals(struct analysis *analysis);

/* arcs.c. An arc as a pair of functions. */
struct call_pair {
    uint32_t caller, callee;
};
struct call_pair resolve_arc(struct analysis *analysis, const struct arc *arc);

/* The pairs in the stacks that a filter kept; a map to free, which is_pair_kept needs. */
struct map pairs_in_stacks(const struct analysis *analysis);
bool is_pair_kept(const struct analysis *analysis, const struct map *pairs, struct call_pair pair);

/* narrow.c. Takes out of the analysed profile what the filter left out. */
void narrow_profile(struct profile *profile, struct analysis *analysis);

/* arcs.c. `user` is a marker among a kernel's stubs, and `[user]` is user mode itself. */
const char *origin_name(uint64_t origin, bool has_stubs);

#endif

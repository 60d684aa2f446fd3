/* The rows of a report, and their order. */
#ifndef GROUPS_H
#define GROUPS_H

#include "../model/analysis.h"

enum grouping {
    BY_FUNCTION,
    BY_LINE,
    BY_IMAGE,
    BY_PROCESS,
    BY_THREAD,
    BY_CPU,
    BY_KEY,
    GROUPINGS
};
extern const char *const grouping_names[GROUPINGS];

/* The shown measure by anything but function. */
struct group {
    char *name;
    uint64_t amount;
    const struct stack *first;
    struct bills bills;
};
typedef VECTOR(struct group) group_list;

/* The largest first. Unless `under` is NO_FUNCTION, only of the stacks that have that function. */
group_list group_amounts(const struct analysis *analysis, enum grouping by, uint32_t under);

/* To free: the name of the group that the stack is in. */
char *group_name(const struct analysis *analysis, const struct stack *stack, enum grouping by);

/* To free: its name with a function's plain name in place of the label. */
char *group_plain_name(const struct analysis *analysis, const struct group *group,
                       enum grouping by);

/* Null, or why these groups tell less than they might. */
const char *grouping_caveat(const struct analysis *analysis, const group_list *groups,
                            enum grouping by);
void groups_free(group_list *groups);

/* The indexes of at most `top` functions that are not hidden, the largest first. Free its items. */
typedef VECTOR(uint32_t) ranking;
ranking rank_functions(const struct analysis *analysis, bool by_total, size_t top);

#endif

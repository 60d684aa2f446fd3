/* --focus and --ignore: which stacks count, by the names of their frames. */
#ifndef FILTER_H
#define FILTER_H

#include <regex.h>
#include <stdbool.h>

#include "../../profile/memory.h"

/* What a name matches. A stack's is the union of its frames'. */
#define MATCHES_FOCUS 0x1u
#define MATCHES_IGNORE 0x2u

struct pattern {
    const char *text;
    unsigned kind;       /* one of those two */
    regex_t *expression; /* null for a marker's name */
};

/* Zeroed means that every stack counts. */
struct filter {
    VECTOR(struct pattern) patterns;
    unsigned needed; /* MATCHES_FOCUS if there is such a pattern */
    bool sees_inlined;
};

/* The text must outlive the filter. Returns null, or a message to free. */
char *filter_add(struct filter *filter, const char *text, unsigned kind);
unsigned filter_match(const struct filter *filter, const char *name);
/* As that, but only a pattern that is the name itself, or ^NAME$, matches. */
unsigned filter_match_whole(const struct filter *filter, const char *name);
void filter_free(struct filter *filter);

static inline bool filter_keeps(const struct filter *filter, unsigned matches)
{
    return matches == filter->needed;
}

#endif

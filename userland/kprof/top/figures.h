/* One moment's amounts by name, which can be subtracted and outlast their analysis. */
#ifndef FIGURES_H
#define FIGURES_H

#include "feed.h"
#include "top.h"

enum listing {
    LIST_FUNCTIONS,
    LIST_THREADS,
    LIST_KEYS,
    LIST_CALLERS,
    LISTINGS
};

struct figure {
    char *name;   /* any bytes */
    char *callee; /* only of a caller */
    uint64_t amount, total, calls;
};
typedef VECTOR(struct figure) figure_list;

struct figures {
    struct measure measure;
    VECTOR(struct measure) choices;
    figure_list lists[LISTINGS]; /* each with the largest first */
    uint64_t total;
    bool has_stacks, has_calls, is_running;
    double seconds; /* that they stand for; 0 for all since the last reset */
    VECTOR(char *) notes;
};

/*
 * A measure that the moment lacks gives way to the default, unless it `insists`. Returns false
 * after saying why. Free the figures either way.
 */
bool work_out_figures(struct figures *figures, const struct moment *moment, const char *measure,
                      bool insists, const struct top_options *options, struct inputs *inputs);
void figures_free(struct figures *figures);

#endif

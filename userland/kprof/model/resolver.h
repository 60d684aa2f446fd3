/* Turns addresses into the functions and locations of an analysis, each made once. */
#ifndef RESOLVER_H
#define RESOLVER_H

#include "../base/map.h"
#include "../elf/elf_image.h"
#include "analysis.h"

struct resolver {
    struct analysis *analysis;
    struct analysis_options options;
    uint32_t **symbol_functions; /* for each image and symbol: its function plus one, or 0 */
    struct map named_functions, unknown_functions, places;
    VECTOR(uint8_t) run_lengths; /* for each location: how many, from it on, share its address */
};

void resolver_init(struct resolver *resolver, struct analysis *analysis,
                   struct analysis_options options);
void resolver_free(struct resolver *resolver);

/* The symbol's function, ignoring inlining. Without a symbol, the address stands for itself. */
uint32_t resolve_function(struct resolver *resolver, uint32_t image, uint64_t address);
uint32_t resolve_marker(struct resolver *resolver, const char *name);

/* Returns the first of *count locations, outermost first. There are several only with inlines. */
uint32_t resolve_locations(struct resolver *resolver, uint32_t image, uint64_t address,
                           unsigned *count);
uint32_t resolve_marker_location(struct resolver *resolver, const char *name);

/* The steps of analyse, in order. */
void build_traces(struct resolver *resolver);
void build_graph(struct resolver *resolver);
void estimate_totals(struct analysis *analysis);
void diagnose(struct analysis *analysis);

#endif

/* Turns addresses into the functions and locations of an analysis, each made once. */
#ifndef RESOLVER_H
#define RESOLVER_H

#include "../base/map.h"
#include "../elf/elf_image.h"
#include "analysis.h"
#include "keys.h"

struct resolver {
    struct analysis *analysis;
    uint32_t **symbol_functions; /* for each image and name: its function plus one, or 0 */
    struct namesakes *namesakes; /* for each image */
    struct map named_functions, unknown_functions, places;
    struct key_labels keys;
    VECTOR(uint8_t) run_lengths; /* for each location: how many, from it on, share its address */
};

struct resolver *resolver_open(struct analysis *analysis);
void resolver_close(struct resolver *resolver); /* which may be null */

/* The symbol's function, ignoring inlining. Without a symbol, the address stands for itself. */
uint32_t resolve_function(struct resolver *resolver, uint32_t image, uint64_t address);
uint32_t resolve_marker(struct resolver *resolver, const char *name);

/* Returns the first of *count locations, outermost first. There are several only with inlines. */
uint32_t resolve_locations(struct resolver *resolver, uint32_t image, uint64_t address,
                           unsigned *count);
uint32_t resolve_marker_location(struct resolver *resolver, const char *name);
uint32_t resolve_whole_function(struct resolver *resolver, uint32_t function); /* its start */

#endif

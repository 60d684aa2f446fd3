/*
 * The functions between a call and the function that a stack shows below it. A tail call leaves no
 * return address, and frame pointers pass over a function that has no frame.
 */
#ifndef ROUTES_H
#define ROUTES_H

#include "rulebook.h"

#define ROUTE_STEPS_MAX 8

enum gap {
    GAP_NONE,
    GAP_SEVERAL_WAYS,
    GAP_NO_WAY
};

struct route {
    uint64_t sites[ROUTE_STEPS_MAX]; /* one in each function, outermost first */
    uint8_t count;
    enum gap gap; /* which lies after them */
};

/* Whether a call ends at an address. */
bool follows_call(const struct rulebook *book, uint64_t address);

/* Whether the call that ends there names that function, or else may lead to any. Both are quick. */
bool calls_by_name(const struct rulebook *book, uint64_t address, const struct symbol *function);
bool calls_by_pointer(const struct rulebook *book, uint64_t address);

/* Whether the call that ends there may be found above another function than the one it names. */
bool may_lead_on(struct rulebook *book, uint64_t address);

/*
 * `site` is a return address less one. With `has_skipped`, it is not the callee's own, but that of
 * the nearest function above which has a frame.
 */
struct route route_between(struct rulebook *book, uint64_t site, const struct symbol *callee,
                           bool has_skipped);

#endif

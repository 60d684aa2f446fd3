/* Ranges of addresses that may overlap, and the search for all that hold an address. */
#ifndef SPANS_H
#define SPANS_H

#include <stdint.h>

#include "../../profile/memory.h"

struct span {
    uint64_t start, end;
    uint32_t item;  /* the owner's number for it */
    uint64_t reach; /* the highest end so far, which tells a search where to stop */
};
typedef VECTOR(struct span) span_list;

/* Call it after the last change and before a search. */
void spans_sort(span_list *spans);

/* The next span that holds the address, latest start first, or null. `last` is null at first. */
const struct span *spans_next(const span_list *spans, uint64_t address, const struct span *last);

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is being declared */
#define EACH_SPAN_AT(each, spans, address) \
    for (const struct span *each = NULL; (each = spans_next(spans, address, each));)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif

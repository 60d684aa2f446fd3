/* The functions of one unit that were linked, and those inlined in them, by address. */
#ifndef SCOPES_H
#define SCOPES_H

#include "dropped_code.h"
#include "spans.h"
#include "split_units.h"

#define NO_CALLER UINT32_MAX

/* One place where a function was inlined. */
struct inlining {
    Dwarf_Die die;
    uint32_t caller, depth; /* at depth 1, the caller is the function itself: NO_CALLER */
};

/* A function's inlinings are read when an address first falls in it. */
struct function_scope {
    Dwarf_Die die;
    bool has_inlinings;
    VECTOR(struct inlining) inlinings;
    span_list spans; /* of the inlinings */
};

struct scopes {
    Dwarf_Die unit;
    const struct split_unit *split; /* null for an ordinary unit */
    const low_symbol_list *symbols;
    VECTOR(struct function_scope) functions;
    span_list spans; /* of the functions */
    bool has_nested, has_methods, has_dropped_function;
    bool has_failed; /* some entries could not be read */
};

/* These two need the first three fields. The first skips functions within functions and types. */
void list_outer_functions(struct scopes *scopes);
void list_all_functions(struct scopes *scopes);
void free_scopes(struct scopes *scopes);

/* Null if none. Where functions overlap, it takes the one that begins at `symbol_start`. */
struct function_scope *function_scope_at(const struct scopes *scopes, uint64_t address,
                                         uint64_t symbol_start);

/* Null if the code is the function's own. */
struct inlining *innermost_inlining(struct scopes *scopes, struct function_scope *function,
                                    uint64_t address);

const char *scope_name(Dwarf_Die *die); /* mangled, if DWARF has that; or null */

#endif

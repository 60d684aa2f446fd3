/* The functions of one unit that were linked, and those inlined in them, by address. */
#ifndef SCOPES_H
#define SCOPES_H

#include "dropped_code.h"
#include "spans.h"
#include "split_units.h"

#define NO_SCOPE UINT32_MAX

struct scope {
    Dwarf_Die die;
    uint32_t parent, function; /* a function has no parent, and is its own `function` */
    uint32_t depth;
};

struct scopes {
    VECTOR(struct scope) list;
    span_list functions, inlined; /* their items are indexes in the list */
    bool has_dropped_function;
};

/* False if some entries could not be read. `split` is null for an ordinary unit. */
bool read_scopes(struct scopes *scopes, Dwarf_Die *unit, const struct split_unit *split,
                 const low_symbol_list *symbols);
void free_scopes(struct scopes *scopes);

/* Null if none. Where functions overlap, it takes the one that begins at `symbol_start`. */
struct scope *innermost_scope(const struct scopes *scopes, uint64_t address, uint64_t symbol_start);

const char *scope_name(Dwarf_Die *die); /* mangled, if DWARF has that; or null */

#endif

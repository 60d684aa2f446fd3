#include "scopes.h"

#include <dwarf.h>

#define NESTING_MAX 1024

struct walk {
    struct scopes *scopes;
    const struct split_unit *split;
    const low_symbol_list *symbols;
    bool enters_types, has_failed;
};

const char *scope_name(Dwarf_Die *die)
{
    static const unsigned names[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    Dwarf_Attribute attribute;

    for (size_t index = 0; index < sizeof names / sizeof *names; index++)
        if (dwarf_attr_integrate(die, names[index], &attribute))
            return dwarf_formstring(&attribute);
    return NULL;
}

/* Returns NO_SCOPE for one without code that was linked. */
static uint32_t add_scope(struct walk *walk, Dwarf_Die *die, uint32_t parent)
{
    struct scopes *scopes = walk->scopes;
    span_list *spans = parent == NO_SCOPE ? &scopes->functions : &scopes->inlined;
    uint32_t index = (uint32_t)scopes->list.count;
    struct scope scope = {*die, parent, index, 0};
    size_t before = spans->count;
    Dwarf_Addr base, start, end;
    ptrdiff_t offset = 0;

    while ((offset = entry_ranges(walk->split, die, offset, &base, &start, &end)) > 0) {
        if (parent == NO_SCOPE && start <= TOMBSTONE_MAX &&
            !is_linked(walk->symbols, start, end, scope_name(die) ?: ""))
            scopes->has_dropped_function = true;
        else if (start < end)
            PUSH(*spans, (struct span){.start = start, .end = end, .item = index});
    }
    walk->has_failed |= offset < 0;
    /* An inlined function with no code of its own may still hold one that has some. */
    if (parent == NO_SCOPE && spans->count == before)
        return NO_SCOPE;
    if (parent != NO_SCOPE) {
        scope.function = scopes->list.items[parent].function;
        scope.depth = scopes->list.items[parent].depth + 1;
    }
    PUSH(scopes->list, scope);
    return index;
}

/* Nested functions, lambdas and methods may be anywhere, even in a function that was dropped. */
static void walk_children(struct walk *walk, Dwarf_Die *die, uint32_t scope, unsigned nesting)
{
    Dwarf_Die child;
    int end = nesting < NESTING_MAX ? dwarf_child(die, &child) : -1;

    for (; !end; end = dwarf_siblingof(&child, &child)) {
        switch (dwarf_tag(&child)) {
        case DW_TAG_subprogram:
            walk_children(walk, &child, add_scope(walk, &child, NO_SCOPE), nesting + 1);
            break;
        case DW_TAG_inlined_subroutine:
            if (scope != NO_SCOPE)
                walk_children(walk, &child, add_scope(walk, &child, scope), nesting + 1);
            break;
        case DW_TAG_class_type:
        case DW_TAG_structure_type:
        case DW_TAG_union_type:
        case DW_TAG_enumeration_type:
            if (walk->enters_types)
                walk_children(walk, &child, NO_SCOPE, nesting + 1);
            break;
        case DW_TAG_namespace:
        case DW_TAG_module:
        case DW_TAG_lexical_block:
        case DW_TAG_try_block:
        case DW_TAG_catch_block:
            walk_children(walk, &child, scope, nesting + 1);
            break;
        default:
            break;
        }
    }
    walk->has_failed |= end < 0;
}

bool read_scopes(struct scopes *scopes, Dwarf_Die *unit, const struct split_unit *split,
                 const low_symbol_list *symbols)
{
    int language = dwarf_srclang(unit);
    /* Types are most of a unit of C, and hold no code. */
    bool is_c = language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11;
    struct walk walk = {scopes, split, symbols, .enters_types = !is_c};

    walk_children(&walk, unit, NO_SCOPE, 0);
    spans_sort(&scopes->functions);
    spans_sort(&scopes->inlined);
    return !walk.has_failed;
}

void free_scopes(struct scopes *scopes)
{
    free(scopes->list.items);
    free(scopes->functions.items);
    free(scopes->inlined.items);
}

struct scope *innermost_scope(const struct scopes *scopes, uint64_t address, uint64_t symbol_start)
{
    struct scope *best = NULL;

    EACH_SPAN_AT (span, &scopes->functions, address)
        if (!best || span->start == symbol_start)
            best = &scopes->list.items[span->item];
    if (!best)
        return NULL;
    EACH_SPAN_AT (span, &scopes->inlined, address) {
        struct scope *scope = &scopes->list.items[span->item];

        if (scope->function == best->function && scope->depth > best->depth)
            best = scope;
    }
    return best;
}

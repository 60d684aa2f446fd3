#include "scopes.h"

#include <dwarf.h>

#define NESTING_MAX 1024

const char *scope_name(Dwarf_Die *die)
{
    static const unsigned names[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    Dwarf_Attribute attribute;

    for (size_t index = 0; index < sizeof names / sizeof *names; index++)
        if (dwarf_attr_integrate(die, names[index], &attribute))
            return dwarf_formstring(&attribute);
    return NULL;
}

/* Leaves out one without code that was linked. */
static void add_function(struct scopes *scopes, Dwarf_Die *die)
{
    uint32_t index = (uint32_t)scopes->functions.count;
    size_t before = scopes->spans.count;
    Dwarf_Addr base, start, end;
    ptrdiff_t offset = 0;

    if (!dwarf_hasattr(die, DW_AT_low_pc) && !dwarf_hasattr(die, DW_AT_ranges))
        return;
    while ((offset = entry_ranges(scopes->split, die, offset, &base, &start, &end)) > 0) {
        if (start <= TOMBSTONE_MAX &&
            !is_linked(scopes->symbols, start, end, scope_name(die) ?: ""))
            scopes->has_dropped_function = true;
        else if (start < end)
            PUSH(scopes->spans, (struct span){.start = start, .end = end, .item = index});
    }
    scopes->has_failed |= offset < 0;
    if (scopes->spans.count != before)
        PUSH(scopes->functions, (struct function_scope){.die = *die});
}

static bool is_block(int tag)
{
    return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

static bool may_hold_functions(const struct scopes *scopes, int tag)
{
    switch (tag) {
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type:
        return scopes->has_methods;
    default:
        return tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine || is_block(tag);
    }
}

/* Nested functions, lambdas and methods may be anywhere, even in a function that was dropped. */
static void find_functions(struct scopes *scopes, Dwarf_Die *die, unsigned nesting)
{
    Dwarf_Die child;
    int end = nesting < NESTING_MAX ? dwarf_child(die, &child) : -1;

    for (; !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);

        if (tag == DW_TAG_subprogram)
            add_function(scopes, &child);
        if (tag == DW_TAG_namespace || tag == DW_TAG_module ||
            (scopes->has_nested && may_hold_functions(scopes, tag)))
            find_functions(scopes, &child, nesting + 1);
    }
    scopes->has_failed |= end < 0;
}

void list_outer_functions(struct scopes *scopes)
{
    find_functions(scopes, &scopes->unit, 0);
    spans_sort(&scopes->spans);
}

void list_all_functions(struct scopes *scopes)
{
    int language;

    if (scopes->has_nested)
        return;
    language = dwarf_srclang(&scopes->unit);
    free_scopes(scopes);
    *scopes = (struct scopes){scopes->unit, scopes->split, scopes->symbols, .has_nested = true};
    /* Types are most of a unit of C, and hold no code. */
    scopes->has_methods =
        language != DW_LANG_C89 && language != DW_LANG_C99 && language != DW_LANG_C11;
    list_outer_functions(scopes);
}

void free_scopes(struct scopes *scopes)
{
    EACH (function, scopes->functions) {
        free(function->inlinings.items);
        free(function->spans.items);
    }
    free(scopes->functions.items);
    free(scopes->spans.items);
}

struct function_scope *function_scope_at(const struct scopes *scopes, uint64_t address,
                                         uint64_t symbol_start)
{
    struct function_scope *best = NULL;

    EACH_SPAN_AT (span, &scopes->spans, address)
        if (!best || span->start == symbol_start)
            best = &scopes->functions.items[span->item];
    return best;
}

/* One with no code of its own is kept too, as it may hold another that has some. */
static uint32_t add_inlining(struct scopes *scopes, struct function_scope *function, Dwarf_Die *die,
                             uint32_t caller)
{
    uint32_t index = (uint32_t)function->inlinings.count;
    uint32_t depth = caller == NO_CALLER ? 1 : function->inlinings.items[caller].depth + 1;
    Dwarf_Addr base, start, end;
    ptrdiff_t offset = 0;

    while ((offset = entry_ranges(scopes->split, die, offset, &base, &start, &end)) > 0)
        if (start < end)
            PUSH(function->spans, (struct span){.start = start, .end = end, .item = index});
    scopes->has_failed |= offset < 0;
    PUSH(function->inlinings, (struct inlining){*die, caller, depth});
    return index;
}

static void find_inlinings(struct scopes *scopes, struct function_scope *function, Dwarf_Die *die,
                           uint32_t caller, unsigned nesting)
{
    Dwarf_Die child;
    int end = nesting < NESTING_MAX ? dwarf_child(die, &child) : -1;

    for (; !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);

        if (tag == DW_TAG_inlined_subroutine)
            find_inlinings(scopes, function, &child, add_inlining(scopes, function, &child, caller),
                           nesting + 1);
        else if (is_block(tag))
            find_inlinings(scopes, function, &child, caller, nesting + 1);
    }
    scopes->has_failed |= end < 0;
}

struct inlining *innermost_inlining(struct scopes *scopes, struct function_scope *function,
                                    uint64_t address)
{
    struct inlining *best = NULL;

    if (!function->has_inlinings) {
        function->has_inlinings = true;
        find_inlinings(scopes, function, &function->die, NO_CALLER, 0);
        spans_sort(&function->spans);
    }
    EACH_SPAN_AT (span, &function->spans, address) {
        struct inlining *inlining = &function->inlinings.items[span->item];

        if (!best || inlining->depth > best->depth)
            best = inlining;
    }
    return best;
}

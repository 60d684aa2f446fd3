#include "definitions.h"

#include <dwarf.h>
#include <string.h>

#include "../base/text.h"

#define ORIGINS_MAX 16 /* damaged DWARF may go in a circle */

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;

    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static int compare_ranges(const void *a, const void *b)
{
    return COMPARE(((const struct unit_range *)a)->start, ((const struct unit_range *)b)->start);
}

static void list_units(struct definitions *all)
{
    Dwarf_Addr bias = 0, base, start, end;
    Dwarf *dwarf = dwfl_module_getdwarf(all->elf->module, &bias);
    uint64_t reach = 0;
    Dwarf_Die unit;

    all->has_listed_units = true;
    all->bias = bias - all->elf->dwfl_bias;
    for (Dwarf_CU *at = NULL; dwarf && !dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL);) {
        if (!unit.addr || dwarf_tag(&unit) == DW_TAG_type_unit)
            continue;
        for (ptrdiff_t next = 0; (next = dwarf_ranges(&unit, next, &base, &start, &end)) > 0;)
            PUSH(all->ranges, (struct unit_range){start + all->bias, end + all->bias, 0,
                                                  (uint32_t)all->units.count});
        PUSH(all->units, unit);
    }
    SORT(all->ranges, compare_ranges);
    EACH (range, all->ranges)
        range->reach = reach = range->end > reach ? range->end : reach;
    all->is_read = allocate(all->units.count, sizeof *all->is_read);
}

/* After GCC's link-time optimization, only a function's origin is in its true unit. */
static uint32_t source_of(struct definitions *all, Dwarf_Die function)
{
    Dwarf_Attribute attribute;
    Dwarf_Die unit, origin;
    const char *name, *folder;
    uint32_t *index;

    for (int step = 0;
         step < ORIGINS_MAX &&
         dwarf_formref_die(dwarf_attr(&function, DW_AT_abstract_origin, &attribute), &origin);
         step++) {
        /* dwz moves what several units share into a partial one, which has no name. */
        if (!dwarf_diecu(&origin, &unit, NULL, NULL) || !dwarf_hasattr(&unit, DW_AT_name))
            break;
        function = origin;
    }
    if (!dwarf_diecu(&function, &unit, NULL, NULL))
        return MAP_ABSENT;
    index = map_at(&all->source_indexes, (uintptr_t)unit.addr, 0);
    name = *index == MAP_ABSENT ? text_of(&unit, DW_AT_name) : NULL;
    if (name && name[0] && name[0] != '<') {
        folder = name[0] == '/' ? NULL : text_of(&unit, DW_AT_comp_dir);
        *index = (uint32_t)all->sources.count;
        PUSH(all->sources, (struct source_unit){
                               format_text("%s%s%s", folder ? folder : "", folder ? "/" : "", name),
                               dwarf_srclang(&unit) == DW_LANG_Mips_Assembler});
    }
    return *index;
}

static int add_function(Dwarf_Die *function, void *context)
{
    struct definitions *all = context;
    struct definition definition = {text_of(function, DW_AT_name),
                                    text_of(function, DW_AT_linkage_name),
                                    source_of(all, *function), MAP_ABSENT};
    Dwarf_Addr base, start, end;

    if (definition.source == MAP_ABSENT)
        return DWARF_CB_OK;
    if (definition.name && !all->sources.items[definition.source].is_assembly)
        *map_at_text(&all->plain_names, definition.name, 0) = true;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(function, next, &base, &start, &end)) > 0;) {
        /* The assembler leaves Thumb's bit in a function's address. */
        uint64_t thumb_bit = all->elf->target.machine == EM_ARM;
        uint32_t *first = map_at(&all->by_address, (start + all->bias) & ~thumb_bit, 0);

        definition.next = *first;
        *first = (uint32_t)all->list.count;
        PUSH(all->list, definition);
    }
    return DWARF_CB_OK;
}

static void read_unit(struct definitions *all, uint32_t index)
{
    Dwarf_Die *unit = &all->units.items[index], split = {0};
    uint8_t type = 0;

    if (all->is_read[index])
        return;
    all->is_read[index] = true;
    dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    dwarf_getfuncs(type == DW_UT_skeleton && split.addr ? &split : unit, add_function, all, 0);
}

/* There may be several, as the linker leaves code that it dropped at address 0. */
static void read_units_at(struct definitions *all, uint64_t address)
{
    size_t low = 0, high;

    if (!all->has_listed_units)
        list_units(all);
    for (high = all->ranges.count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (all->ranges.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    while (low-- && all->ranges.items[low].reach > address)
        if (all->ranges.items[low].end > address)
            read_unit(all, all->ranges.items[low].unit);
}

static bool has_stem(const char *name, const char *stem, size_t bytes)
{
    return name && stem_of(name).bytes == bytes && memcmp(name, stem, bytes) == 0;
}

/* GCC gives a static C++ function no linkage name. The mangled one holds the plain one. */
static bool spells(const struct definition *definition, const char *name)
{
    size_t bytes = stem_of(name).bytes;
    char *counted;
    bool is_within;

    if (definition->linkage_name || !definition->name || !is_mangled(name))
        return has_stem(definition->linkage_name ? definition->linkage_name : definition->name,
                        name, bytes);
    counted = format_text("%zu%s", strlen(definition->name), definition->name);
    is_within = strstr(name, counted);
    free(counted);
    return is_within;
}

uint32_t definition_of(struct definitions *all, const struct code_name *name, bool is_alone)
{
    uint32_t found = MAP_ABSENT, first;

    read_units_at(all, name->address);
    first = map_get(&all->by_address, name->address, 0);
    for (uint32_t index = first; index != MAP_ABSENT; index = all->list.items[index].next) {
        const struct definition *definition = &all->list.items[index];

        if (!spells(definition, name->text))
            continue;
        if (name->file &&
            !strcmp(last_name(all->sources.items[definition->source].path), name->file))
            return index;
        /* Two static functions of one name may have been folded, and this may be the other. */
        if (is_alone || !name->file || strstr(name->file, ".o"))
            found = index;
    }
    if (found == MAP_ABSENT && is_alone && name->address && first != MAP_ABSENT &&
        all->list.items[first].next == MAP_ABSENT)
        return first;
    return found;
}

bool is_defined_anywhere(struct definitions *all, const char *name)
{
    char *stem = copy_text(name, stem_of(name).bytes);
    bool is_defined;

    if (!all->has_listed_units)
        list_units(all);
    if (!all->has_read_all && map_get_text(&all->plain_names, stem, 0) == MAP_ABSENT) {
        for (uint32_t index = 0; index < all->units.count; index++)
            read_unit(all, index);
        all->has_read_all = true;
    }
    is_defined = map_get_text(&all->plain_names, stem, 0) != MAP_ABSENT;
    free(stem);
    return is_defined;
}

void definitions_free(struct definitions *all)
{
    EACH (source, all->sources)
        free(source->path);
    free(all->sources.items);
    free(all->units.items);
    free(all->is_read);
    free(all->ranges.items);
    free(all->list.items);
    map_free(&all->by_address);
    map_free(&all->plain_names);
    map_free(&all->source_indexes);
}

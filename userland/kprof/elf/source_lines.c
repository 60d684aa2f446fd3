/* File, line and inlined functions, from DWARF. */
#include <dwarf.h>
#include <inttypes.h>
#include <string.h>

#include "units.h"

struct finding {
    struct unit *unit;
    const char *file;
    unsigned line;
    bool is_ambiguous;
};

/* Two units may spell the folder of one header differently. */
static bool is_same_place(const struct finding *one, const struct finding *other)
{
    return one->line == other->line &&
           strcmp(basename(one->file ?: ""), basename(other->file ?: "")) == 0;
}

static void search_units(struct units *units, const span_list *spans, uint64_t address,
                         struct finding *finding)
{
    EACH_SPAN_AT (range, spans, address) {
        struct unit *unit = &units->list.items[range->item];

        load_lines(units, unit);
        EACH_SPAN_AT (span, &unit->sequences, address) {
            const struct line_row *row =
                line_row_at(&unit->lines, &unit->lines.sequences.items[span->item], address);
            struct finding found = {unit, unit_file(unit, row->file), row->line, false};

            if (!finding->unit)
                *finding = found;
            finding->is_ambiguous |= !is_same_place(finding, &found);
        }
    }
}

static struct finding find_line(const struct elf_image *elf, uint64_t address)
{
    struct finding finding = {0};
    struct units *units = elf->lazy->units;

    if (!units) {
        units = elf->lazy->units = open_units(elf);
        elf->lazy->close_units = close_units;
    }
    search_units(units, &units->placed, address + units->shift, &finding);
    if (!finding.unit)
        search_units(units, &units->doubtful, address + units->shift, &finding);
    if (!finding.is_ambiguous)
        return finding;
    elf_note(elf, NOTE_AMBIGUOUS_LINES,
             format_text("Some code of %s shows no line, because its DWARF gives several for one "
                         "address, such as 0x%" PRIx64 ".",
                         elf->path, address));
    return (struct finding){0};
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name, Dwarf_Word otherwise)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;

    return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : otherwise;
}

/* Beyond the limit, the innermost functions count as the line that calls them. */
static unsigned add_inlined(const struct elf_image *elf, struct unit *unit, uint64_t address,
                            struct source_place *places)
{
    const struct symbol *symbol = elf_symbol_at(elf, address);
    struct units *units = elf->lazy->units;
    struct source_place place = places[0];
    struct scope *scope;
    unsigned count;

    load_scopes(units, unit);
    scope = innermost_scope(&unit->scopes, address + units->shift,
                            (symbol ? symbol->address : address) + units->shift);
    if (!scope)
        return 1;
    count = scope->depth < INLINE_DEPTH_MAX ? scope->depth + 1 : INLINE_DEPTH_MAX;
    for (; scope->depth; scope = &unit->scopes.list.items[scope->parent]) {
        place.inlined = scope_name(&scope->die);
        if (!place.inlined) {
            place.inlined = "[inlined]";
            note_unreadable(elf, "an inlined function's name is not there");
        }
        if (scope->depth < count)
            places[scope->depth] = place;
        place = (struct source_place){
            .file = unit_file(unit, number_of(&scope->die, DW_AT_call_file, UINT32_MAX)),
            .line = (unsigned)number_of(&scope->die, DW_AT_call_line, 0)};
    }
    places[0] = place;
    return count;
}

unsigned elf_source_at(const struct elf_image *elf, uint64_t address, bool inlines,
                       struct source_place places[INLINE_DEPTH_MAX])
{
    struct finding finding = elf ? find_line(elf, address) : (struct finding){0};

    places[0] = (struct source_place){.file = finding.file, .line = finding.line};
    return finding.unit && inlines ? add_inlined(elf, finding.unit, address, places) : 1;
}

const char *elf_build_folder(const struct elf_image *elf, uint64_t address)
{
    struct unit *unit = find_line(elf, address).unit;
    Dwarf_Attribute attribute;

    return unit ? dwarf_formstring(dwarf_attr(&unit->die, DW_AT_comp_dir, &attribute)) : NULL;
}

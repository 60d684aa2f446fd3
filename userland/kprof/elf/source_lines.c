/* File, line and inlined functions, from DWARF. */
#include <dwarf.h>
#include <inttypes.h>
#include <string.h>

#include "../base/text.h"
#include "units.h"

struct finding {
    struct unit *unit;
    const char *file;
    unsigned line;
    uint64_t row_start;
    bool is_ambiguous;
};

/* Two units may spell the folder of one header differently. */
static bool is_same_place(const struct finding *one, const struct finding *other)
{
    return one->line == other->line &&
           strcmp(last_name(one->file ?: ""), last_name(other->file ?: "")) == 0;
}

static void search_units(struct units *units, const span_list *spans, uint64_t address,
                         struct finding *finding)
{
    EACH_SPAN_AT (range, spans, address) {
        struct unit *unit = &units->list.items[range->item];

        load_lines(units, unit);
        EACH_SPAN_AT (span, &unit->sequences, address) {
            struct line_row row =
                line_row_at(&unit->lines, &unit->lines.sequences.items[span->item], address);
            struct finding found = {unit, line_file_path(&unit->lines.files, row.file), row.line,
                                    row.address, false};

            if (!finding->unit)
                *finding = found;
            else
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

/* Few units have nested functions. Padding is none, and has the row of the code before it. */
static struct function_scope *find_function(const struct elf_image *elf,
                                            const struct finding *finding, uint64_t address)
{
    const struct symbol *symbol = elf_symbol_at(elf, address);
    struct units *units = elf->lazy->units;
    struct scopes *scopes = &finding->unit->scopes;

    load_scopes(units, finding->unit);
    if (!spans_next(&scopes->spans, address + units->shift, NULL) &&
        !spans_next(&scopes->spans, finding->row_start, NULL))
        list_all_functions(scopes);
    return function_scope_at(scopes, address + units->shift,
                             (symbol ? symbol->address : address) + units->shift);
}

/* Beyond the limit, the innermost functions count as the line that calls them. */
static unsigned add_inlined(const struct elf_image *elf, const struct finding *finding,
                            uint64_t address, struct source_place *places)
{
    struct units *units = elf->lazy->units;
    struct unit *unit = finding->unit;
    struct function_scope *function = find_function(elf, finding, address);
    struct inlining *inlining =
        function ? innermost_inlining(&unit->scopes, function, address + units->shift) : NULL;
    struct source_place place = places[0];
    unsigned count;

    check_scopes(units, unit);
    if (!inlining)
        return 1;
    count = inlining->depth < INLINE_DEPTH_MAX ? inlining->depth + 1 : INLINE_DEPTH_MAX;
    for (;; inlining = &function->inlinings.items[inlining->caller]) {
        place.inlined = scope_name(&inlining->die);
        if (!place.inlined) {
            place.inlined = "[inlined]";
            note_unreadable(elf, "an inlined function's name is not there");
        }
        if (inlining->depth < count)
            places[inlining->depth] = place;
        place = (struct source_place){
            .file = line_file_path(&unit->lines.files,
                                   number_of(&inlining->die, DW_AT_call_file, UINT64_MAX)),
            .line = (unsigned)number_of(&inlining->die, DW_AT_call_line, 0)};
        if (inlining->caller == NO_CALLER)
            break;
    }
    places[0] = place;
    return count;
}

unsigned elf_source_at(const struct elf_image *elf, uint64_t address, bool inlines,
                       struct source_place places[INLINE_DEPTH_MAX])
{
    struct finding finding = elf ? find_line(elf, address) : (struct finding){0};

    places[0] = (struct source_place){.file = finding.file, .line = finding.line};
    return finding.unit && inlines ? add_inlined(elf, &finding, address, places) : 1;
}

const char *elf_build_folder(const struct elf_image *elf, uint64_t address)
{
    struct unit *unit = find_line(elf, address).unit;

    return unit ? unit_folder(unit) : NULL;
}

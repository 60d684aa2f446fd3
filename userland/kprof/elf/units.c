#include "units.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <string.h>

#define COMPRESSED_BY_ZSTD 2
#define ALIGNMENT_MAX 16

static const char *dwarf_path(const struct elf_image *elf)
{
    return elf->debug ? elf->debug->path : elf->path;
}

void note_unreadable(const struct elf_image *elf, const char *cause)
{
    elf_note(elf, NOTE_UNREADABLE_DWARF,
             format_text("Lines or inlined functions are missing, because DWARF in %s cannot be "
                         "read: %s.",
                         dwarf_path(elf), cause));
}

/* libdw leaves out, in silence, a section that it cannot decompress. */
static void check_sections(const struct elf_image *elf, Elf *file)
{
    static const char *const names[] = {".debug_info",     ".debug_abbrev", ".debug_line",
                                        ".debug_line_str", ".debug_str",    ".debug_str_offsets",
                                        ".debug_addr",     ".debug_ranges", ".debug_rnglists"};

    for (size_t index = 0; index < sizeof names / sizeof *names; index++) {
        Elf_Scn *section = find_section(file, names[index], "");
        GElf_Chdr header;

        if (section && open_section(file, names[index], "").has_failed)
            note_unreadable(elf,
                            gelf_getchdr(section, &header) && header.ch_type == COMPRESSED_BY_ZSTD
                                ? "this libelf lacks zstd; use objcopy --decompress-debug-sections"
                                : "a section is damaged");
    }
}

/* dwz moves what several files share into one more. */
static void check_shared_dwarf(const struct elf_image *elf, Dwarf *dwarf)
{
    const char *name;
    const void *id;

    if (dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &id) > 0 && !dwarf_getalt(dwarf))
        elf_note(elf, NOTE_NO_SHARED_DWARF,
                 format_text("Cannot read %s, which holds names for the DWARF in %s.", name,
                             dwarf_path(elf)));
}

static void add_unit(struct units *units, Dwarf_Die *die, bool is_skeleton)
{
    uint32_t index = (uint32_t)units->list.count;
    Dwarf_Addr base, start, end, doubtful_end = 0;
    ptrdiff_t offset = 0;

    while ((offset = dwarf_ranges(die, offset, &base, &start, &end)) > 0) {
        if (start <= TOMBSTONE_MAX)
            doubtful_end = end > doubtful_end ? end : doubtful_end;
        else if (start < end && elf_section_at(units->elf, start - units->shift))
            PUSH(units->placed, (struct span){.start = start, .end = end, .item = index});
    }
    if (offset < 0)
        note_unreadable(units->elf, dwarf_errmsg(-1));
    if (doubtful_end && elf_section_at(units->elf, TOMBSTONE_MAX - units->shift))
        PUSH(units->doubtful, (struct span){.end = doubtful_end, .item = index});
    PUSH(units->list, (struct unit){.die = *die, .is_skeleton = is_skeleton});
}

/* Clang leaves out .debug_aranges, so the units' own ranges make the index. */
static void list_units(struct units *units, Dwarf *dwarf)
{
    Dwarf_CU *cu = NULL;
    Dwarf_Die die;
    uint8_t type;
    bool is_split = false;
    int end;

    while (!(end = dwarf_get_units(dwarf, cu, &cu, NULL, &type, &die, NULL))) {
        if (!die.addr)
            note_unreadable(units->elf, "a unit is of an unknown version or kind");
        else if (type == DW_UT_compile || type == DW_UT_skeleton)
            add_unit(units, &die, type == DW_UT_skeleton);
        is_split |= type == DW_UT_skeleton;
    }
    if (end < 0)
        note_unreadable(units->elf, dwarf_errmsg(-1));
    spans_sort(&units->placed);
    spans_sort(&units->doubtful);
    units->package = is_split ? open_package(units->elf) : NULL;
}

struct units *open_units(const struct elf_image *elf)
{
    struct units *units = allocate(1, sizeof *units);
    Elf *file = elf->debug ? elf->debug->file : elf->file;
    Dwarf_Addr bias;
    Dwarf *dwarf = dwfl_module_getdwarf(elf->module, &bias);
    const char *problem = dwarf ? NULL : dwfl_errmsg(-1);

    units->elf = elf;
    if (elf->debug_problem)
        elf_note(elf, NOTE_NO_DEBUG_FILE, format_text("%s", elf->debug_problem));
    if (!find_section(file, ".debug_info", ""))
        return units;
    check_sections(elf, file);
    if (!dwarf) {
        note_unreadable(elf, problem);
        return units;
    }
    check_shared_dwarf(elf, dwarf);
    units->shift = elf->dwfl_bias - bias;
    units->low_symbols = find_low_symbols(elf, units->shift);
    units->line_sections = (struct line_sections){open_section(file, ".debug_line", ""),
                                                  open_section(file, ".debug_line_str", ""),
                                                  open_section(file, ".debug_str", "")};
    list_units(units, dwarf);
    return units;
}

void load_scopes(struct units *units, struct unit *unit)
{
    if (unit->has_scopes)
        return;
    unit->has_scopes = true;
    if (unit->is_skeleton)
        unit->split = open_split_unit(units->elf, units->package, &unit->die);
    unit->scopes = (struct scopes){.unit = unit->split ? unit->split->die : unit->die,
                                   .split = unit->split,
                                   .symbols = &units->low_symbols};
    list_outer_functions(&unit->scopes);
}

void check_scopes(const struct units *units, const struct unit *unit)
{
    if (unit->scopes.has_failed)
        note_unreadable(units->elf, "a unit's entries are damaged");
}

const char *unit_folder(struct unit *unit)
{
    Dwarf_Attribute attribute;

    return dwarf_formstring(dwarf_attr(&unit->die, DW_AT_comp_dir, &attribute));
}

static void keep_sequence(struct unit *unit, const struct sequence *sequence)
{
    PUSH(unit->sequences,
         (struct span){.start = sequence->start,
                       .end = sequence->end,
                       .item = (uint32_t)(sequence - unit->lines.sequences.items)});
}

/* It must end where a function does, and run into no code that is known to be elsewhere. */
static bool could_hold(const struct unit *unit, const struct sequence *sequence,
                       const struct span *function)
{
    bool ends_well = false;

    if (sequence->start != function->start || sequence->end < function->end)
        return false;
    EACH (other, unit->lines.sequences)
        if (other->start > TOMBSTONE_MAX && other->start < sequence->end)
            return false;
    EACH (other, unit->scopes.spans)
        ends_well |= other->end == sequence->end;
    return ends_well;
}

/* How far below the function's declaration a sequence begins; the most, if above it. */
static uint32_t distance_below(Dwarf_Die *function, const struct sequence *sequence)
{
    int line = 0;

    dwarf_decl_line(function, &line);
    return sequence->head.line < (uint32_t)line ? UINT32_MAX : sequence->head.line - (uint32_t)line;
}

/*
 * Sequences have no names. Of those that fit, the function's own is the first that begins at or
 * below its declaration, if they all begin in one file. If several are left, all are kept, and an
 * address gets a line only where they agree.
 */
static void keep_sequence_of(struct unit *unit, const struct span *function)
{
    Dwarf_Die *die = &unit->scopes.functions.items[function->item].die;
    const struct sequence *first = NULL;
    uint32_t least = UINT32_MAX;
    bool is_one_file = true;

    EACH (sequence, unit->lines.sequences) {
        if (!could_hold(unit, sequence, function))
            continue;
        first = first ? first : sequence;
        is_one_file &= sequence->head.file == first->head.file;
        least = distance_below(die, sequence) < least ? distance_below(die, sequence) : least;
    }
    EACH (sequence, unit->lines.sequences)
        if (could_hold(unit, sequence, function) &&
            (!is_one_file || distance_below(die, sequence) == least))
            keep_sequence(unit, sequence);
}

/* Start-up code often has bare labels, which DWARF does not list. It has to fill a gap exactly. */
static bool fills_the_start(const struct units *units, const struct sequence *sequence)
{
    const struct symbol *last = elf_symbol_at(units->elf, sequence->end - 1 - units->shift);

    return elf_symbol_at(units->elf, sequence->start - units->shift) && last &&
           last->address + last->bytes + units->shift - sequence->end < ALIGNMENT_MAX &&
           (!units->placed.count || units->placed.items->start >= sequence->end);
}

static void keep_low_sequences(struct units *units, struct unit *unit)
{
    load_scopes(units, unit);
    list_all_functions(&unit->scopes);
    check_scopes(units, unit);
    EACH (function, unit->scopes.spans)
        if (function->start <= TOMBSTONE_MAX)
            keep_sequence_of(unit, function);
    if (unit->sequences.count || dwarf_srclang(&unit->die) != DW_LANG_Mips_Assembler)
        return;
    /* A typed function that was dropped leaves a sequence that could be taken for the labels'. */
    if (unit->scopes.has_dropped_function)
        return;
    EACH (sequence, unit->lines.sequences)
        if (sequence->start <= TOMBSTONE_MAX && fills_the_start(units, sequence))
            keep_sequence(unit, sequence);
}

void load_lines(struct units *units, struct unit *unit)
{
    Dwarf_Attribute attribute;
    Dwarf_Word offset;
    bool has_low = false;

    if (unit->has_lines)
        return;
    unit->has_lines = true;
    if (!dwarf_attr(&unit->die, DW_AT_stmt_list, &attribute))
        return;
    if (dwarf_formudata(&attribute, &offset) != 0)
        note_unreadable(units->elf, dwarf_errmsg(-1));
    else if (!read_line_table(&unit->lines, &units->line_sections, offset, unit_folder(unit)))
        note_unreadable(units->elf, "a line table is damaged");
    EACH (sequence, unit->lines.sequences)
        has_low |= sequence->start <= TOMBSTONE_MAX;
    if (has_low && elf_symbol_at(units->elf, TOMBSTONE_MAX - units->shift))
        keep_low_sequences(units, unit);
    EACH (sequence, unit->lines.sequences)
        if (sequence->start > TOMBSTONE_MAX &&
            elf_section_at(units->elf, sequence->start - units->shift))
            keep_sequence(unit, sequence);
    spans_sort(&unit->sequences);
}

void close_units(struct units *units)
{
    EACH (unit, units->list) {
        free_line_table(&unit->lines);
        free(unit->sequences.items);
        free_scopes(&unit->scopes);
        close_split_unit(unit->split);
    }
    elf_end(units->package);
    free(units->list.items);
    free(units->placed.items);
    free(units->doubtful.items);
    free(units->low_symbols.items);
    free(units);
}

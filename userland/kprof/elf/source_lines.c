/* File, line and inlined functions, from DWARF. */
#include <dwarf.h>

#include "elf_image.h"

/* Clang leaves out .debug_aranges, which is all that libdwfl looks at. */
static Dwarf_Die *find_unit(const struct elf_image *elf, uint64_t address, Dwarf_Addr *in_dwarf)
{
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = dwfl_module_addrdie(elf->module, address + elf->dwfl_bias, &bias);

    *in_dwarf = address + elf->dwfl_bias - bias;
    if (unit && dwarf_haspc(unit, *in_dwarf) > 0)
        return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(elf->module, unit, &bias));) {
        *in_dwarf = address + elf->dwfl_bias - bias;
        if (dwarf_haspc(unit, *in_dwarf) > 0)
            break;
    }
    return unit;
}

static const char *string_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;

    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;

    return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : 0;
}

/* Moves *scope to its child that holds the address. A namespace has no addresses of its own. */
static bool descend(Dwarf_Die *scope, Dwarf_Addr address, unsigned depth)
{
    Dwarf_Die child;

    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        Dwarf_Die inner = child;

        if (dwarf_haspc(&child, address) > 0 ||
            (dwarf_tag(&child) == DW_TAG_namespace && depth < INLINE_DEPTH_MAX &&
             descend(&inner, address, depth + 1))) {
            *scope = inner;
            return true;
        }
    }
    return false;
}

static unsigned add_inlined(Dwarf_Die *unit, Dwarf_Addr address, struct source_place *places)
{
    Dwarf_Die scope = *unit;
    Dwarf_Files *files = NULL;
    unsigned count = 1;

    dwarf_getsrcfiles(unit, &files, NULL);
    while (count < INLINE_DEPTH_MAX && descend(&scope, address, 0)) {
        const char *name = string_of(&scope, DW_AT_linkage_name);

        if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
            continue;
        name = name ? name : string_of(&scope, DW_AT_name);
        places[count - 1].file =
            files ? dwarf_filesrc(files, number_of(&scope, DW_AT_call_file), NULL, NULL) : NULL;
        places[count - 1].line = (unsigned)number_of(&scope, DW_AT_call_line);
        places[count++] = (struct source_place){.inlined = name ? name : "[inlined]"};
    }
    return count;
}

unsigned elf_source_at(const struct elf_image *elf, uint64_t address, bool inlines,
                       struct source_place places[INLINE_DEPTH_MAX])
{
    Dwarf_Addr in_dwarf;
    Dwarf_Die *unit = elf ? find_unit(elf, address, &in_dwarf) : NULL;
    Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, in_dwarf) : NULL;
    unsigned count = 1;
    int number;

    places[0] = (struct source_place){0};
    if (elf && elf->debug_problem)
        elf_note(elf, NOTE_NO_DEBUG_FILE, format_text("%s", elf->debug_problem));
    if (unit && inlines)
        count = add_inlined(unit, in_dwarf, places);
    if (line && dwarf_lineno(line, &number) == 0) {
        places[count - 1].file = dwarf_linesrc(line, NULL, NULL);
        places[count - 1].line = (unsigned)number;
    }
    return count;
}

const char *elf_build_folder(const struct elf_image *elf, uint64_t address)
{
    Dwarf_Addr in_dwarf;
    Dwarf_Die *unit = find_unit(elf, address, &in_dwarf);

    return unit ? string_of(unit, DW_AT_comp_dir) : NULL;
}

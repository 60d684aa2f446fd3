/*
 * With -gsplit-dwarf, an ELF file keeps the lines and a skeleton of each unit. The functions are in
 * a .dwo file for each unit, or in one .dwp file. libdw before 0.191 reads no .dwp, and it looks
 * for a .dwo in two places only. So each unit is given to it as a small ELF file in memory.
 */
#ifndef SPLIT_UNITS_H
#define SPLIT_UNITS_H

#include "elf_image.h"
#include "sections.h"

struct split_unit {
    Dwarf_Die die;
    Dwarf *dwarf;
    Elf *view, *dwo;           /* `dwo` is null for a unit of a package */
    struct cursor range_lists; /* DWARF 5 */
    Dwarf_Addr base;           /* of those lists: the skeleton's first address */
};

/* The .dwp file beside the ELF file or in its search folders, or null. Free it with elf_end. */
Elf *open_package(const struct elf_image *elf);

/* Null, after a note, if it cannot be read. `package` may be null, and must outlive it. */
struct split_unit *open_split_unit(const struct elf_image *elf, Elf *package, Dwarf_Die *skeleton);
void close_split_unit(struct split_unit *unit); /* which may be null */

/* As dwarf_ranges, for an entry of that unit; or of an ordinary one, if `unit` is null. */
ptrdiff_t entry_ranges(const struct split_unit *unit, Dwarf_Die *die, ptrdiff_t offset,
                       Dwarf_Addr *base, Dwarf_Addr *start, Dwarf_Addr *end);

#endif

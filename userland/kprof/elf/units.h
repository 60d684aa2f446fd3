/* An ELF file's compilation units by address. Each is read once, when it is first needed. */
#ifndef UNITS_H
#define UNITS_H

#include "line_program.h"
#include "scopes.h"

struct unit {
    Dwarf_Die die;
    bool is_skeleton, has_lines, has_scopes;
    struct line_table lines;
    span_list sequences; /* those of linked code; the items are indexes in `lines` */
    struct scopes scopes;
    struct split_unit *split;
};

/* All addresses here are the DWARF's own. */
struct units {
    const struct elf_image *elf;
    uint64_t shift; /* what the DWARF adds to a link address */
    VECTOR(struct unit) list;
    span_list placed, doubtful; /* the second begin where dropped code does too */
    low_symbol_list low_symbols;
    struct line_sections line_sections;
    Elf *package;
};

/* These add notes to the ELF file about what they cannot read. */
struct units *open_units(const struct elf_image *elf);
void load_lines(struct units *units, struct unit *unit);
void load_scopes(struct units *units, struct unit *unit);
void check_scopes(const struct units *units, const struct unit *unit); /* after they were used */
void note_unreadable(const struct elf_image *elf, const char *cause);

void close_units(struct units *units);

const char *unit_folder(struct unit *unit); /* where it was compiled, or null */

#endif

/* Reads the names that an ELF file gives to its code. symbols.c makes functions of them. */
#ifndef SYMBOL_TABLE_H
#define SYMBOL_TABLE_H

#include "elf_image.h"

struct named_section {
    uint64_t start, end;
};
typedef VECTOR(struct named_section) section_list; /* by their numbers in the file */

/* Fills elf->names and elf->modes. Returns the sections that the names are in, to free. */
section_list read_symbol_table(struct elf_image *elf, unsigned mode_bits);

#endif

/*
 * A linker drops unused code but keeps its DWARF, with 0, 1 or all ones for an address. Where real
 * code begins at 0, only the symbols can tell which of the descriptions there is the true one.
 */
#ifndef DROPPED_CODE_H
#define DROPPED_CODE_H

#include "elf_image.h"

#define TOMBSTONE_MAX 1

/* The sized symbols of code at addresses up to TOMBSTONE_MAX. */
struct low_symbol {
    uint64_t address, bytes;
    const char *name;
};
typedef VECTOR(struct low_symbol) low_symbol_list;

/* `shift` is what the DWARF adds to a link address. The result has such addresses too. */
low_symbol_list find_low_symbols(const struct elf_image *elf, uint64_t shift);

/* Whether a symbol has that extent and, unless it is null, that name as DWARF gives it. */
bool is_linked(const low_symbol_list *symbols, uint64_t start, uint64_t end, const char *name);

/* Empties the entries of .debug_frame for dropped code. Call it before libdw reads that table. */
void erase_dropped_frames(const struct elf_image *elf);

#endif

/* The names that an ELF file gives to its variables. */
#ifndef DATA_SYMBOLS_H
#define DATA_SYMBOLS_H

#include "elf_image.h"

struct data_symbol {
    uint64_t address, bytes;
    const char *name, *file; /* the file is null unless the name is local */
    uint64_t reach;          /* the highest end of this one and those before it */
};
typedef VECTOR(struct data_symbol) data_symbols;

/* By address. `elf` may be null. Free the items. */
data_symbols read_data_symbols(const struct elf_image *elf);

/* To free: such as "procs+0x168", or "pipe.c:lock" if others have that name. Null if none is there.
 */
char *name_data(const data_symbols *symbols, uint64_t address);

#endif

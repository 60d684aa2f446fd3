/* The code of one ELF file, function by function, and who calls whom by name. Read on demand. */
#ifndef PROGRAM_H
#define PROGRAM_H

#include "disassemble.h"

/* A call of a function's first byte, or a jump there from another function. */
struct reference {
    const struct symbol *from, *to;
    bool is_jump;
};
typedef VECTOR(struct reference) reference_list;

/* Zeroed but for `elf`, whose symbols must be loaded. */
struct program {
    const struct elf_image *elf;
    instruction_list *listings; /* by symbol */
    reference_list references;  /* by `to` */
    bool is_scanned;
};

void program_free(struct program *program);

static inline size_t symbol_index(const struct program *program, const struct symbol *symbol)
{
    return (size_t)(symbol - program->elf->symbols.items);
}

/* Empty if the file lacks the code, or the function is too large to follow. */
const instruction_list *listing_of(struct program *program, const struct symbol *function);

/* The other function that an instruction of `function` calls or jumps into by name, or null. */
const struct symbol *destination_of(const struct program *program, const struct symbol *function,
                                    const struct instruction *instruction);

/*
 * Part of the program's list. The first use scans all the code, at every address where an
 * instruction might begin, so a few of these may be chance.
 */
reference_list references_to(struct program *program, const struct symbol *function);

#endif

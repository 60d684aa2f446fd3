/* The instructions of a function, by Capstone. */
#ifndef DISASSEMBLE_H
#define DISASSEMBLE_H

#include "../elf/elf_image.h"

struct instruction {
    uint64_t address;
    unsigned bytes;
    char *text; /* mnemonic, a blank, operands */
};

typedef VECTOR(struct instruction) instruction_list;

/* Bytes that cannot be decoded become ".byte" lines. Empty if the file holds no code there. */
instruction_list disassemble(const struct elf_image *elf, uint64_t address, uint64_t bytes);
void instructions_free(instruction_list *instructions);

/* Whether its text has one of these beginnings, a list that may be null and ends with null. */
bool is_one_of(const struct instruction *instruction, const char *const *starts);

#endif

/* The instructions of a function, by Capstone. */
#ifndef DISASSEMBLE_H
#define DISASSEMBLE_H

#include "../elf/elf_image.h"

struct instruction {
    uint64_t address;
    unsigned bytes;
    char *text; /* mnemonic, a blank, operands */
    struct effect effect;
};

typedef VECTOR(struct instruction) instruction_list;

/* Bytes that cannot be decoded become ".byte" lines. Empty if the file holds no code there. */
instruction_list disassemble(const struct elf_image *elf, uint64_t address, uint64_t bytes);
void instructions_free(instruction_list *instructions);

/* The one that begins at an address, or null. */
const struct instruction *instruction_at(const instruction_list *instructions, uint64_t address);

/* Stores those of the list that can run after one, or after its callee. Returns how many. */
unsigned successors_of(const instruction_list *instructions, const struct instruction *instruction,
                       const struct instruction *next[2]);

/* Of the bytes at an address, if an instruction begins there. Zeroed if nothing is known. */
struct effect effect_of(const struct elf_image *elf, uint64_t address);

/* The same, but a relocatable file's calls keep the targets that they hold, right or not. */
struct effect written_effect_of(const struct elf_image *elf, uint64_t address);

#endif

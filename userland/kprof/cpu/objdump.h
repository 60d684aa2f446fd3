/* The text of instructions, from an objdump. It knows more of them than Capstone, and RISC-V. */
#ifndef OBJDUMP_H
#define OBJDUMP_H

#include "disassemble.h"

/* The program that the user chose, or null. If it is empty, none is run. */
const char *chosen_objdump(void);

/*
 * Code of one mode, from an instruction's start. Only addresses, in rising order, and texts are
 * filled in. Empty if no objdump is installed that can read the file.
 */
instruction_list ask_objdump(const struct elf_image *elf, uint64_t address, uint64_t end);

#endif

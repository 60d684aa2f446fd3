/* The symbols that a relocatable module's code refers to, but does not hold yet. */
#ifndef RELOCATIONS_H
#define RELOCATIONS_H

#include "elf_image.h"

struct relocation {
    uint64_t address;
    const char *name; /* as in the file; of a section, if that is all that the file gives */
};
typedef VECTOR(struct relocation) relocation_list;

/* Those of .text in a range, in order; to free. A file that is linked has none. */
relocation_list relocations_in(const struct elf_image *elf, uint64_t address, uint64_t bytes);

#endif

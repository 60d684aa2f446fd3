/* Cortex-M's vector table, whose handlers are ordinary functions. */
#ifndef VECTOR_TABLE_H
#define VECTOR_TABLE_H

#include "../elf/elf_image.h"

enum exception {
    EXCEPTION_NMI = 2, /* the first that is no reset */
    EXCEPTION_SVC = 11,
    EXCEPTION_PENDSV = 14 /* all from here on are interrupts */
};

/* By exception number; null where there is none. */
typedef VECTOR(const struct symbol *) vector_table;

/* Known by its shape, at the start of a section. Empty if there is none. */
vector_table find_vector_table(const struct elf_image *elf);

#endif

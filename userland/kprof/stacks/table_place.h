/* Where a kernel keeps room for its unwind table. */
#ifndef TABLE_PLACE_H
#define TABLE_PLACE_H

#include "../elf/elf_image.h"

struct table_place {
    uint64_t address, file_offset;
    uint64_t bytes; /* 0 if the file holds none */
};

struct table_place find_unwind_table(const struct elf_image *elf);

/* Quick after the first time. */
bool has_unwind_table(const struct elf_image *elf);

#endif

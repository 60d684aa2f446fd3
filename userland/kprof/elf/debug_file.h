/* The separate file that holds the symbols and DWARF of a stripped one. Do this before reading. */
#ifndef DEBUG_FILE_H
#define DEBUG_FILE_H

#include "elf_image.h"

enum kinship {
    KIN_NONE,
    KIN_STALE,  /* it was meant for this file, but is of another build */
    KIN_LIKELY, /* the sections agree, and nothing else can be compared */
    KIN_PROVEN  /* by the build ID, the link's CRC, or equal code */
};

enum kinship debug_kinship(const struct elf_image *elf, const struct elf_image *debug);

/* `elf` takes symbols and DWARF from `debug` from now on, and closes it with itself. */
void adopt_debug_file(struct elf_image *elf, struct elf_image *debug, enum kinship kinship);

/* If it has no DWARF, follows its build ID and .gnu_debuglink. The folders must outlive it. */
void find_debug_file(struct elf_image *elf, const char *const *folders, size_t count);

/* FOLDER/.build-id/ab/cdef.debug, to free. */
char *build_id_path(const char *folder, const uint8_t *id, unsigned bytes);

#endif

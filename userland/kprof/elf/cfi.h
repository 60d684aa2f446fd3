/* The compiler's call frame information, from .eh_frame or .debug_frame. */
#ifndef CFI_H
#define CFI_H

#include "elf_image.h"

/* Where a function keeps a value of its caller's. Registers go by DWARF's numbers. */
struct cfi_place {
    enum {
        CFI_LOST,
        CFI_UNMOVED,
        CFI_IN_REGISTER,
        CFI_IN_FRAME /* at the frame's address plus `number` */
    } kind;
    uint64_t number;
};

/* The frame's address is the caller's stack pointer. It is `base` plus `offset`. */
struct cfi_row {
    bool is_known;
    uint64_t base, offset;
    struct cfi_place return_address, fp;
};

struct cfi_row cfi_row_at(const struct elf_image *elf, uint64_t address, unsigned fp);

#endif

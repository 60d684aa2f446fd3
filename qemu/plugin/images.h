/* Which ELF file a piece of code is from. User programs may share addresses, so its bytes tell. */
#ifndef IMAGES_H
#define IMAGES_H

#include "state.h"

struct linked_place {
    uint32_t image; /* or NO_GUEST_IMAGE, and then the address is the one that it runs at */
    uint64_t address;
};

/* `code` is the block's own bytes. `in_ram` is where they lie in QEMU's memory, or null. */
struct linked_place locate_code(const struct code_section *code, const uint8_t *in_ram);

/* Its number, or 0. */
uint32_t function_at(struct linked_place place);

/* Returns false if the ELF file does not tell. */
bool find_mode(struct linked_place place, enum code_mode *mode);

#endif

/* Describes what QEMU has translated. Code that it translates again is the same block. */
#ifndef BLOCKS_H
#define BLOCKS_H

#include "conduct.h"

#define BLOCK_INSTRUCTIONS_MAX 512 /* QEMU's own limit */

/* Returns false if the guest's CPU is not one that we can follow. */
bool choose_decoder(const struct qemu_info *info);

/* Null if a table is full. Stores how each instruction uses slots. It needs the lock. */
struct block_of_code *describe_block(const struct qemu_block *translated,
                                     enum slot_use uses[BLOCK_INSTRUCTIONS_MAX]);

#endif

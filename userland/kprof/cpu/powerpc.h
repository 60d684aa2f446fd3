/* What the code around an address shows, where the unwind tables are silent. */
#ifndef KPROF_INSTRUCTIONS_H
#define KPROF_INSTRUCTIONS_H

#include "../elf/elf_image.h"

/* Each is false if `elf` is NULL or does not have the code. */

/* Whether the straight code before `address`, back to `start` at most, makes a frame. */
bool powerpc_has_just_pushed_frame(const struct elf_image *elf, uint64_t start, uint64_t address);

/* Whether straight code leads from `address` to a return, and leaves r1 alone. */
bool powerpc_has_popped_frame(const struct elf_image *elf, uint64_t address);

/* Whether the function at `start` jumps to `target`, and nowhere calls it. */
bool powerpc_only_jumps_to(const struct elf_image *elf, uint64_t start, uint64_t bytes,
                           uint64_t target);

/* Whether `address` is the second half of a far call, where ra holds part of the target. */
bool riscv_is_in_far_call(const struct elf_image *elf, uint64_t address);

bool riscv_follows_call(const struct elf_image *elf, uint64_t address);

#endif

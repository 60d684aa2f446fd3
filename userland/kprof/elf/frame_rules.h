/* The unwind tables say whether a function has its frame yet, and if not, where its caller is. */
#ifndef FRAME_RULES_H
#define FRAME_RULES_H

#include "elf_image.h"

/* What the tables of one CPU take for granted. */
struct frame_convention {
    unsigned sp, fp;       /* DWARF's numbers for the stack pointer and the frame pointer */
    unsigned pushed_bytes; /* by a call instruction */
};

struct frame_rule {
    bool is_known;
    uint64_t start; /* the first address that it holds for */
    bool uses_sp;   /* the frame's address is the stack pointer plus `offset` */
    uint64_t offset;
    bool uses_fp, has_saved_fp; /* x86 */
    bool is_realigning; /* x86: its address is in a scratch register, and no frame is linked in */
    bool is_saved;      /* the return address is in memory */
    int held_in;        /* or else in this register; -1 if where it came in */
};

/* Nothing is known if `elf` is null. */
struct frame_rule frame_rule_at(const struct elf_image *elf, struct frame_convention convention,
                                uint64_t address);

#endif

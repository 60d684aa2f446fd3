/* All that the analyser knows of a kind of CPU. Each has a file here, and a row in cpus.c. */
#ifndef CPU_H
#define CPU_H

#include <capstone/capstone.h>

#include "../elf/elf_image.h"

/* An interrupted PC, with the words that may be return addresses which frame pointers miss. */
struct hinted_pc {
    const struct profile *profile;
    struct elf_image *const *elves;
    const struct frame *pc;
    const struct frame *hints[KPROF_FRAME_HINTS]; /* null where there is none */
};

/* Capstone's settings. */
struct decoder {
    cs_arch arch;
    cs_mode mode;
    cs_opt_value syntax;
    bool has_both_byte_orders;
};

/* Any pointer but the name may be null. */
struct cpu_type {
    unsigned machine; /* ELF's number */
    const char *name;
    unsigned symbol_mode_bits; /* of a function symbol's value: no part of its address */

    const struct decoder *decoder;
    /* The length of an instruction that the decoder does not know; 1 without this. */
    unsigned (*undecoded_bytes)(uint8_t first);
    /* How the text of an instruction begins if it unmasks interrupts, or waits for one. */
    const char *const *unmasks, *const *halts; /* each ends with null */

    /* Stores the hints that are callers, innermost first, and returns how many. */
    unsigned (*choose_hints)(const struct hinted_pc *at, const struct frame **chosen);
    /* Where tail calls have no exit event: whether the function at `start` jumps to `target`, and
     * nowhere calls it. */
    bool (*only_jumps_to)(const struct elf_image *elf, uint64_t start, uint64_t bytes,
                          uint64_t target);
};

/* Never null: of any other machine, nothing is known. */
const struct cpu_type *cpu_type_of(const struct target *target);

static inline const struct elf_image *elf_of(const struct hinted_pc *at, const struct frame *frame)
{
    return frame->image == NO_IMAGE ? NULL : at->elves[frame->image];
}

#endif

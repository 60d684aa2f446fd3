/* All that the analyser knows of a kind of CPU. Each has a file here, and a row in cpus.c. */
#ifndef CPU_H
#define CPU_H

#include "../base/capstone_header.h"
#include "../machine/machine.h"

/* Capstone's settings. */
struct decoder {
    cs_arch arch;
    cs_mode mode;
    cs_opt_value syntax;
    bool has_both_byte_orders;
};

/* How to find and run an objdump. */
struct objdump_setup {
    const char *const *targets;           /* what toolchains put before "-objdump"; null ends it */
    const char *package;                  /* Debian's */
    const char *gnu_option, *llvm_option; /* for MODE_USUAL */
};

/* Each entry is the distance from the table's start to an instruction, in units of 2 bytes. */
struct jump_table {
    unsigned entry_bytes; /* 0 if there is no such table */
    bool is_signed;
};

/* Any pointer but the name may be null. */
struct cpu_type {
    unsigned machine; /* ELF's number */
    const char *name;
    unsigned symbol_mode_bits; /* of a function symbol's value: no part of its address */

    const struct decoder *decoder, *a32_decoder;
    struct objdump_setup objdump;
    unsigned alignment; /* of its instructions */
    struct effect (*effect_at)(const struct code_place *at);
    struct jump_table (*table_at)(const struct elf_image *elf, const struct code_place *data);

    const struct convention *conventions[2]; /* with words of 32 bits, and of 64 */

    /* Where tail calls have no exit event: whether the function at `start` jumps to `target`, and
     * nowhere calls it. */
    bool (*only_jumps_to)(const struct elf_image *elf, uint64_t start, uint64_t bytes,
                          uint64_t target);
};

/* Never null: of any other machine, nothing is known. */
const struct cpu_type *cpu_type_of(const struct target *target);

#endif

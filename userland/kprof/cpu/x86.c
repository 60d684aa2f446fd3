/* amd64 and i386. */
#include "cpu.h"

static const struct convention amd64_calls = {
    simulate_x86,
    .word_bytes = 8,
    .sp = 4,
    .fp = 5,
    .links = {NO_REGISTER, NO_REGISTER},
    .preserved = 0xf038,
    .dwarf_sp = 7,
    .dwarf_fp = 6,
};

static const struct convention i386_calls = {
    simulate_x86,      .word_bytes = 4, .sp = 4,       .fp = 5, .links = {NO_REGISTER, NO_REGISTER},
    .preserved = 0xf8, .dwarf_sp = 4,   .dwarf_fp = 5,
};

static const char *const amd64_targets[] = {"x86_64-linux-gnu", "x86_64-elf", NULL};

const struct cpu_type amd64_cpu = {
    .machine = EM_X86_64,
    .name = "amd64",
    .decoder = &(const struct decoder){CS_ARCH_X86, CS_MODE_64, .syntax = CS_OPT_SYNTAX_ATT},
    .objdump = {amd64_targets, .package = "binutils-x86-64-linux-gnu"},
    .alignment = 1,
    .effect_at = x86_effect_at,
    .conventions = {NULL, &amd64_calls},
};

static const char *const i386_targets[] = {"i686-linux-gnu",   "i686-elf",   "i386-elf",
                                           "x86_64-linux-gnu", "x86_64-elf", NULL};

const struct cpu_type i386_cpu = {
    .machine = EM_386,
    .name = "i386",
    .decoder = &(const struct decoder){CS_ARCH_X86, CS_MODE_32, .syntax = CS_OPT_SYNTAX_ATT},
    .objdump = {i386_targets, .package = "binutils-i686-linux-gnu"},
    .alignment = 1,
    .effect_at = x86_effect_at,
    .conventions = {&i386_calls},
};

/* 64-bit Arm. */
#include "cpu.h"

static const struct convention aarch64_calls = {
    simulate_aarch64,           .word_bytes = 8,         .sp = 31,       .fp = 29,
    .links = {30, NO_REGISTER}, .preserved = 0xbff80000, .dwarf_sp = 31, .dwarf_fp = 29,
};

static const char *const aarch64_targets[] = {"aarch64-linux-gnu", "aarch64-none-elf",
                                              "aarch64-elf", "aarch64-zephyr-elf", NULL};

const struct cpu_type aarch64_cpu = {
    .machine = EM_AARCH64,
    .name = "aarch64",
    .decoder = &(const struct decoder){.arch = CS_ARCH_ARM64},
    /* Before version 15, llvm-objdump knows only Armv8.0 unless told. */
    .objdump = {aarch64_targets, .package = "binutils-aarch64-linux-gnu",
                .llvm_option = "--mattr=+v8.7a,+crypto,+mte,+sve2"},
    .alignment = 4,
    .effect_at = aarch64_effect_at,
    .conventions = {NULL, &aarch64_calls},
};

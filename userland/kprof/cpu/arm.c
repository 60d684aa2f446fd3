/* 32-bit Arm, in both instruction sets. */
#include <string.h>

#include "cpu.h"

/* A table follows tbb or tbh. Armv6-M has neither, so there GCC's -Os calls a helper. */
static struct jump_table table_at(const struct elf_image *elf, const struct code_place *at)
{
    static const struct {
        const char *name;
        struct jump_table table;
    } helpers[] = {{"__gnu_thumb1_case_uqi", {1, false}},
                   {"__gnu_thumb1_case_sqi", {1, true}},
                   {"__gnu_thumb1_case_uhi", {2, false}},
                   {"__gnu_thumb1_case_shi", {2, true}}};
    uint32_t word = bits_at(at, -4, 2) << 16 | bits_at(at, -2, 2);
    struct code_place before = {at->target, at->section, at->address - 4, MODE_USUAL};
    struct effect effect = arm_effect_at(&before);
    const struct symbol *callee =
        effect.role == ROLE_CALL && effect.has_target ? elf_symbol_at(elf, effect.target) : NULL;

    if ((word & 0xffffffe0) == 0xe8dff000)
        return (struct jump_table){1 + field(word, 4, 1, 0), false};
    for (size_t index = 0; callee && index < sizeof helpers / sizeof *helpers; index++)
        if (strcmp(callee->name, helpers[index].name) == 0)
            return helpers[index].table;
    return (struct jump_table){0};
}

static const struct convention thumb_calls = {
    simulate_thumb,
    .word_bytes = 4,
    .sp = 13,
    .fp = 7,
    .links = {14, NO_REGISTER},
    .stacked = 0x100f,
    .preserved = 0x2ff0,
    .dwarf_sp = 13,
    .dwarf_fp = 7,
};

static const char *const arm_targets[] = {"arm-none-eabi", "arm-linux-gnueabihf",
                                          "arm-linux-gnueabi", "arm-zephyr-eabi", NULL};

const struct cpu_type arm_cpu = {
    .machine = EM_ARM,
    .name = "arm",
    .symbol_mode_bits = 1, /* marks Thumb code */
    .decoder = &(const struct decoder){.arch = CS_ARCH_ARM, .mode = CS_MODE_THUMB | CS_MODE_MCLASS},
    .a32_decoder = &(const struct decoder){.arch = CS_ARCH_ARM, .mode = CS_MODE_ARM},
    /* A stripped file has no mapping symbols to tell objdump the mode. */
    .objdump = {arm_targets, .package = "binutils-arm-none-eabi", .gnu_option = "-Mforce-thumb",
                .llvm_option = "--mattr=+thumb-mode"},
    .alignment = 2,
    .effect_at = arm_effect_at,
    .table_at = table_at,
    .conventions = {&thumb_calls},
};

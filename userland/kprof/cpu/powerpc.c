/* 32-bit powerpc. */
#include "../../instructions/powerpc.h"
#include "cpu.h"

#define SEARCHED_BYTES_MAX 65536

/* The link registers are lr and ctr. The exit hook makes the return to r0 for its caller. */
static const struct convention powerpc_calls = {
    simulate_powerpc,
    .word_bytes = 4,
    .sp = 1,
    .fp = 31,
    .links = {32, 33},
    .preserved = 0xffffe006,
    .has_back_chain = true,
    .other_returns = 1,
    .dwarf_sp = 1,
    .dwarf_fp = 31,
    .dwarf_second_link = 66,
};

static bool only_jumps_to(const struct elf_image *elf, uint64_t start, uint64_t bytes,
                          uint64_t target)
{
    const uint8_t *code = elf ? elf_code(elf, start, &bytes) : NULL;
    bool jumps = false;

    for (uint64_t at = 0; code && bytes <= SEARCHED_BYTES_MAX && at + 4 <= bytes; at += 4) {
        uint32_t word = elf_word_at(elf, start + at, true);
        uint32_t offset = ((word & B_OFFSET) ^ B_SIGN) - B_SIGN;

        if (word >> 26 != B || word & B_IS_ABSOLUTE || (uint32_t)(start + at + offset) != target)
            continue;
        if (word & B_LINKS)
            return false;
        jumps = true;
    }
    return jumps;
}

static const char *const powerpc_targets[] = {"powerpc-linux-gnu", "powerpc-eabi", "powerpc-elf",
                                              NULL};

const struct cpu_type powerpc_cpu = {
    .machine = EM_PPC,
    .name = "powerpc",
    .decoder = &(const struct decoder){.arch = CS_ARCH_PPC, .has_both_byte_orders = true},
    .objdump = {powerpc_targets, .package = "binutils-powerpc-linux-gnu"},
    .alignment = 4,
    .effect_at = powerpc_effect_at,
    .conventions = {&powerpc_calls},
    .only_jumps_to = only_jumps_to,
};

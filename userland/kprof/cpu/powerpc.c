#include "powerpc.h"

#include <elf.h>

#define POWERPC_REACH 64 /* instructions: more than a prologue that saves every register */
#define POWERPC_BC 16
#define POWERPC_B 18
#define POWERPC_BRANCH_TO_REGISTER 19 /* and a few others, such as isync */
#define POWERPC_EXTENDED 31
#define POWERPC_STWU 37
#define POWERPC_ALL_BUT_OFFSET 0xffff0000u
#define POWERPC_STWU_R1_R1 0x94210000u
#define POWERPC_ALL_BUT_INDEX 0xffff07ffu
#define POWERPC_STWUX_R1_R1 0x7c21016eu
#define POWERPC_ALL_BUT_CONDITION 0xfc0007ffu
#define POWERPC_BCLR 0x4c000020u
#define POWERPC_B_LINKS 0x1u
#define POWERPC_B_IS_ABSOLUTE 0x2u
#define POWERPC_B_OFFSET 0x03fffffcu
#define POWERPC_B_SIGN 0x02000000u
#define SEARCHED_BYTES_MAX 65536

#define RISCV_OPCODE_AND_RD 0xfffu
#define RISCV_JAL_RA 0x0efu
#define RISCV_JALR_RA 0x0e7u
#define RISCV_ALL_BUT_OFFSET 0xfffffu
#define RISCV_JALR_RA_RA 0x080e7u
#define RISCV_ALL_BUT_RS1 0xf07fu
#define RISCV_C_JALR 0x9002u

/* RISC-V's code is always little-endian. */
static uint32_t word_of(const struct elf_image *elf, const uint8_t *code, uint64_t bytes)
{
    uint32_t bits = 0;

    for (unsigned byte = 0; byte < bytes; byte++)
        bits |= (uint32_t)code[byte] << 8 * (elf->target.machine == EM_PPC ? 3 - byte : byte);
    return bits;
}

/* 0 if the file does not have the code. */
static uint32_t word_at(const struct elf_image *elf, uint64_t address)
{
    uint64_t bytes = 4;
    const uint8_t *code = elf ? elf_code(elf, address, &bytes) : NULL;

    return code ? word_of(elf, code, bytes) : 0;
}

static bool powerpc_ends_straight_code(uint32_t word)
{
    unsigned opcode = word >> 26;

    return !word || opcode == POWERPC_BC || opcode == POWERPC_B ||
           opcode == POWERPC_BRANCH_TO_REGISTER;
}

/* Logical operations and updating stores write to their second field; the rest, to their first. */
static bool powerpc_may_write_r1(uint32_t word)
{
    unsigned opcode = word >> 26, first = word >> 21 & 31, second = word >> 16 & 31;

    return first == 1 || (second == 1 && (opcode == POWERPC_EXTENDED || opcode == POWERPC_STWU));
}

bool powerpc_has_just_pushed_frame(const struct elf_image *elf, uint64_t start, uint64_t address)
{
    for (uint64_t back = 4; back <= 4 * POWERPC_REACH && back <= address - start; back += 4) {
        uint32_t word = word_at(elf, address - back);

        if (powerpc_ends_straight_code(word) || powerpc_may_write_r1(word))
            return (word & POWERPC_ALL_BUT_OFFSET) == POWERPC_STWU_R1_R1 ||
                   (word & POWERPC_ALL_BUT_INDEX) == POWERPC_STWUX_R1_R1;
    }
    return false;
}

bool powerpc_has_popped_frame(const struct elf_image *elf, uint64_t address)
{
    for (uint64_t ahead = 0; ahead < 4 * POWERPC_REACH; ahead += 4) {
        uint32_t word = word_at(elf, address + ahead);

        if (powerpc_ends_straight_code(word) || powerpc_may_write_r1(word))
            return (word & POWERPC_ALL_BUT_CONDITION) == POWERPC_BCLR;
    }
    return false;
}

bool powerpc_only_jumps_to(const struct elf_image *elf, uint64_t start, uint64_t bytes,
                           uint64_t target)
{
    const uint8_t *code = elf ? elf_code(elf, start, &bytes) : NULL;
    bool jumps = false;

    for (uint64_t at = 0; code && bytes <= SEARCHED_BYTES_MAX && at + 4 <= bytes; at += 4) {
        uint32_t word = word_of(elf, code + at, 4);
        uint32_t offset = ((word & POWERPC_B_OFFSET) ^ POWERPC_B_SIGN) - POWERPC_B_SIGN;

        if (word >> 26 != POWERPC_B || word & POWERPC_B_IS_ABSOLUTE ||
            (uint32_t)(start + at + offset) != target)
            continue;
        if (word & POWERPC_B_LINKS)
            return false;
        jumps = true;
    }
    return jumps;
}

bool riscv_is_in_far_call(const struct elf_image *elf, uint64_t address)
{
    return (word_at(elf, address) & RISCV_ALL_BUT_OFFSET) == RISCV_JALR_RA_RA;
}

bool riscv_follows_call(const struct elf_image *elf, uint64_t address)
{
    uint32_t call = word_at(elf, address - 4);

    return (call & RISCV_OPCODE_AND_RD) == RISCV_JAL_RA ||
           (call & RISCV_OPCODE_AND_RD) == RISCV_JALR_RA ||
           (call >> 16 & RISCV_ALL_BUT_RS1) == RISCV_C_JALR;
}

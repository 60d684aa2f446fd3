/* What an instruction does to the flow of control and to interrupts, read from its bits. */
#ifndef EFFECT_H
#define EFFECT_H

#include "../profile/profile.h"

struct code_section {
    uint64_t address, bytes;
    const uint8_t *code; /* null in a file of debugging information only */
};

/* 32-bit Arm mixes two instruction sets. It, AArch64 and RISC-V mark the data in their code. */
enum code_mode {
    MODE_USUAL,
    MODE_A32,
    MODE_DATA
};

enum role {
    ROLE_PLAIN,
    ROLE_BARRIER,
    ROLE_CALL,
    ROLE_JUMP,
    ROLE_RETURN,
    ROLE_TRAP_RETURN,
    ROLE_MASK,
    ROLE_UNMASK, /* or it writes the mask from a register, and so may do either */
    ROLE_HALT    /* waits for an interrupt */
};

struct effect {
    enum role role;
    uint8_t bytes;  /* on x86, 0 unless it is a call or names its target */
    uint8_t guards; /* how many instructions after it are made conditional */
    bool is_conditional, has_target;
    bool is_second_half; /* the instruction before it holds part of the target */
    uint64_t target;
};

/* An instruction's place in its section, which holds code. */
struct code_place {
    const struct target *target;
    const struct code_section *section;
    uint64_t address;
    enum code_mode mode;
};

/* Each CPU has a file here. */
struct effect x86_effect_at(const struct code_place *at);
struct effect powerpc_effect_at(const struct code_place *at);
struct effect riscv_effect_at(const struct code_place *at);
struct effect arm_effect_at(const struct code_place *at);
struct effect aarch64_effect_at(const struct code_place *at);

/* Up to 4 bytes, lowest first, from `offset` on. Those outside the section are 0. */
static inline uint32_t bits_at(const struct code_place *at, int offset, unsigned bytes)
{
    uint64_t first = at->address - at->section->address + (uint64_t)offset;
    uint32_t bits = 0;

    for (unsigned byte = 0; byte < bytes; byte++)
        if (first + byte < at->section->bytes)
            bits |= (uint32_t)at->section->code[first + byte] << 8 * byte;
    return bits;
}

/* `count` bits of a word, from bit `low` up, moved to bit `to`. */
static inline uint32_t field(uint32_t word, unsigned low, unsigned count, unsigned to)
{
    return (word >> low & ((1u << count) - 1)) << to;
}

static inline uint64_t sign_extended(uint32_t value, unsigned bits)
{
    return (value ^ 1ull << (bits - 1)) - (1ull << (bits - 1));
}

static inline struct effect effect_is(enum role role)
{
    return (struct effect){.role = role};
}

static inline struct effect goes_to(enum role role, uint64_t target)
{
    return (struct effect){.role = role, .has_target = true, .target = target};
}

static inline struct effect may_jump_to(uint64_t target)
{
    return (struct effect){ROLE_JUMP, .is_conditional = true, .has_target = true, .target = target};
}

/* Whether the instruction after it can run next, or after its callee has. */
static inline bool falls_through(const struct effect *effect)
{
    return effect->is_conditional || effect->role < ROLE_JUMP || effect->role > ROLE_TRAP_RETURN;
}

#endif

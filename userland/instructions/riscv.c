/* RISC-V. Code is always little-endian. */
#include "effect.h"

#define OPCODE_AND_RD 0xfffu
#define ALL_BUT_RS1 0xf07fu
#define C_JALR 0x9002u
#define C_JR 0x8002u
#define C_JAL 0x2001u /* with 64 bits, this is c.addiw */
#define C_J 0xa001u
#define C_BEQZ 0xc001u
#define C_BNEZ 0xe001u
#define MRET 0x30200073u
#define SRET 0x10200073u
#define WFI 0x10500073u
#define RA 1
#define CSR_WRITE 1
#define CSR_SET 2
#define STATUS_MIE_OR_SIE 0xau

enum opcode {
    FENCE = 0x0f,
    AUIPC = 0x17,
    BRANCH = 0x63,
    JALR = 0x67,
    JAL = 0x6f,
    SYSTEM = 0x73
};

enum csr {
    SSTATUS = 0x100,
    SIE = 0x104,
    SINTTHRESH = 0x147,
    VSSTATUS = 0x200,
    VSIE = 0x204,
    MSTATUS = 0x300,
    MIE = 0x304,
    MINTTHRESH = 0x347
};

/* A write to a register that masks interrupts. */
static enum role role_of_csr(uint32_t word)
{
    unsigned csr = word >> 20, operation = field(word, 12, 2, 0), source = field(word, 15, 5, 0);
    bool is_status = csr == MSTATUS || csr == SSTATUS || csr == VSSTATUS;
    bool is_threshold = csr == MINTTHRESH || csr == SINTTHRESH;
    bool is_immediate = word & 1u << 14;
    bool has_bits = is_immediate && is_status ? source & STATUS_MIE_OR_SIE : source;

    if (!operation || !(is_status || is_threshold || csr == MIE || csr == SIE || csr == VSIE))
        return ROLE_PLAIN;
    if (operation == CSR_WRITE)
        return has_bits || is_threshold ? ROLE_UNMASK : ROLE_MASK;
    if (!has_bits)
        return ROLE_PLAIN;
    return (operation == CSR_SET) != is_threshold ? ROLE_UNMASK : ROLE_MASK;
}

static enum role role_of_system(uint32_t word)
{
    return word == WFI                    ? ROLE_HALT
           : word == MRET || word == SRET ? ROLE_TRAP_RETURN
                                          : role_of_csr(word);
}

/* After an auipc of the same register, it is the second half of a far call or jump. */
static struct effect of_jalr(const struct code_place *at, uint32_t word, enum role role)
{
    uint32_t before = bits_at(at, -4, 4), base = field(word, 15, 5, 0);

    if ((before & OPCODE_AND_RD) == (base << 7 | AUIPC))
        return (struct effect){role, .has_target = true, .is_second_half = true,
                               .target = at->address - 4 +
                                         sign_extended(before & ~OPCODE_AND_RD, 32) +
                                         sign_extended(word >> 20, 12)};
    return effect_is(role == ROLE_JUMP && base == RA ? ROLE_RETURN : role);
}

static struct effect of_word(const struct code_place *at, uint32_t word)
{
    enum role role = field(word, 7, 5, 0) ? ROLE_CALL : ROLE_JUMP;

    switch (word & 0x7f) {
    case JAL:
        return goes_to(role, at->address +
                                 sign_extended(field(word, 31, 1, 20) | field(word, 12, 8, 12) |
                                                   field(word, 20, 1, 11) | field(word, 21, 10, 1),
                                               21));
    case JALR:
        return of_jalr(at, word, role);
    case BRANCH:
        return may_jump_to(at->address +
                           sign_extended(field(word, 31, 1, 12) | field(word, 7, 1, 11) |
                                             field(word, 25, 6, 5) | field(word, 8, 4, 1),
                                         13));
    case FENCE:
        return effect_is(ROLE_BARRIER);
    case SYSTEM:
        return effect_is(role_of_system(word));
    default:
        return effect_is(ROLE_PLAIN);
    }
}

static struct effect of_compressed(const struct code_place *at, uint32_t half)
{
    unsigned operation = half & 0xe003, base = field(half, 7, 5, 0);
    uint32_t far = field(half, 12, 1, 11) | field(half, 8, 1, 10) | field(half, 9, 2, 8) |
                   field(half, 6, 1, 7) | field(half, 7, 1, 6) | field(half, 2, 1, 5) |
                   field(half, 11, 1, 4) | field(half, 3, 3, 1);
    uint32_t near = field(half, 12, 1, 8) | field(half, 5, 2, 6) | field(half, 2, 1, 5) |
                    field(half, 10, 2, 3) | field(half, 3, 2, 1);

    if (operation == C_J || (operation == C_JAL && at->target->word_bytes == 4))
        return goes_to(operation == C_J ? ROLE_JUMP : ROLE_CALL,
                       at->address + sign_extended(far, 12));
    if (operation == C_BEQZ || operation == C_BNEZ)
        return may_jump_to(at->address + sign_extended(near, 9));
    if (base && (half & ALL_BUT_RS1) == C_JALR)
        return effect_is(ROLE_CALL);
    if (base && (half & ALL_BUT_RS1) == C_JR)
        return effect_is(base == RA ? ROLE_RETURN : ROLE_JUMP);
    return effect_is(ROLE_PLAIN);
}

/* Capstone 4 does not know RISC-V, so this is all that tells its instructions apart. */
struct effect riscv_effect_at(const struct code_place *at)
{
    uint32_t word = bits_at(at, 0, 4);
    struct effect effect = word % 4 == 3 ? of_word(at, word) : of_compressed(at, word & 0xffff);

    effect.bytes = word % 4 == 3 ? 4 : 2;
    return effect;
}

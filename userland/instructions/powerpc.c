/* 32-bit powerpc. */
#include "powerpc.h"

/* An older CPU halts when mtmsr sets the bit POW or WE, which an oris has just put there. */
static bool sets_wait_bit(const struct code_place *at, unsigned source)
{
    for (int offset = -4; offset >= -16; offset -= 4)
        if ((word_near(at, offset) & 0xfc1f0004) == (ORIS << 26 | source << 16 | 4))
            return true;
    return false;
}

/* A wait just after a write to the decrementer is a pause in a spinning loop, and not idling. */
static bool is_pause(const struct code_place *at, int offset)
{
    uint32_t next = word_near(at, offset + 4);

    return (word_near(at, offset) & 0xfc1fffff) == 0x7c1603a6 &&
           (next == 0x7c00003c || next == 0x7c00007c);
}

static enum role role_of_extended(const struct code_place *at, uint32_t word)
{
    switch (field(word, 1, 10, 0)) {
    case 146: /* mtmsr */
        return sets_wait_bit(at, field(word, 21, 5, 0)) ? ROLE_HALT : ROLE_UNMASK;
    case 131: /* wrtee */
        return ROLE_UNMASK;
    case 163: /* wrteei */
        return word & 0x8000 ? ROLE_UNMASK : ROLE_MASK;
    case 467: /* mtspr: the decrementer replays an interrupt that software masked */
        return field(word, 11, 10, 0) == 22 << 5 && !is_pause(at, 0) ? ROLE_UNMASK : ROLE_PLAIN;
    case 30: /* wait, in both encodings */
    case 62:
        return is_pause(at, -4) ? ROLE_PLAIN : ROLE_HALT;
    case 598: /* sync */
        return ROLE_BARRIER;
    default:
        return ROLE_PLAIN;
    }
}

static enum role role_of_register_branch(uint32_t word)
{
    switch (field(word, 1, 10, 0)) {
    case 16: /* to lr */
        return word & B_LINKS ? ROLE_CALL : ROLE_RETURN;
    case 528: /* to ctr */
        return word & B_LINKS ? ROLE_CALL : ROLE_JUMP;
    case 38: /* rfmci, rfi, rfci */
    case 50:
    case 51:
        return ROLE_TRAP_RETURN;
    case 150: /* isync */
        return ROLE_BARRIER;
    default:
        return ROLE_PLAIN;
    }
}

struct effect powerpc_effect_at(const struct code_place *at)
{
    uint32_t word = word_near(at, 0), opcode = word >> 26;
    uint64_t base = word & B_IS_ABSOLUTE ? 0 : at->address;
    struct effect effect = {0};

    if (opcode == B || opcode == BC)
        effect = goes_to(word & B_LINKS ? ROLE_CALL : ROLE_JUMP,
                         base + (opcode == B ? sign_extended(word & B_OFFSET, 26)
                                             : sign_extended(word & BC_OFFSET, 16)));
    else if (opcode == BRANCH_TO_REGISTER)
        effect.role = role_of_register_branch(word);
    else if (opcode == EXTENDED)
        effect.role = role_of_extended(at, word);
    effect.is_conditional = opcode != B && (word & BC_ALWAYS) != BC_ALWAYS &&
                            effect.role >= ROLE_CALL && effect.role <= ROLE_RETURN;
    effect.bytes = 4;
    return effect;
}

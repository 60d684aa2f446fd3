/* 64-bit Arm. Code is always little-endian. */
#include "effect.h"

#define DAIF_IRQ_OR_FIQ 0x300u

/* wfe is no halt: locks use it, and masked interrupts do not end it. */
static enum role role_of_system(uint32_t word)
{
    if ((word & 0xfffff0df) == 0xd50340df && word & DAIF_IRQ_OR_FIQ) /* daifclr, daifset */
        return word & 0x20 ? ROLE_UNMASK : ROLE_MASK;
    if ((word & ~0x100u) == 0xd501401f) /* allint */
        return word & 0x100 ? ROLE_MASK : ROLE_UNMASK;
    if (word == 0xd503207f) /* wfi */
        return ROLE_HALT;
    if ((word & 0xfffff01f) == 0xd503301f)
        return ROLE_BARRIER;
    switch (word & ~31u) {
    case 0xd51b4220: /* daif */
    case 0xd5184300: /* allint */
    case 0xd5184600: /* the GIC's priority mask */
        return ROLE_UNMASK;
    case 0xd5031020: /* wfit */
        return ROLE_HALT;
    default:
        return ROLE_PLAIN;
    }
}

static struct effect of_word(uint32_t word, uint64_t pc)
{
    static const enum role through_register[8] = {ROLE_JUMP, ROLE_CALL, ROLE_RETURN, ROLE_PLAIN,
                                                  ROLE_TRAP_RETURN};

    if ((word & 0x7c000000) == 0x14000000)
        return goes_to(word >> 31 ? ROLE_CALL : ROLE_JUMP,
                       pc + sign_extended(field(word, 0, 26, 2), 28));
    if (word >> 24 == 0x54 || (word & 0x7e000000) == 0x34000000) /* b.cond; cbz, cbnz */
        return may_jump_to(pc + sign_extended(field(word, 5, 19, 2), 21));
    if ((word & 0x7e000000) == 0x36000000) /* tbz, tbnz */
        return may_jump_to(pc + sign_extended(field(word, 5, 14, 2), 16));
    return effect_is((word & 0xfe000000) == 0xd6000000 ? through_register[field(word, 21, 3, 0)]
                                                       : role_of_system(word));
}

struct effect aarch64_effect_at(const struct code_place *at)
{
    struct effect effect = of_word(bits_at(at, 0, 4), at->address);

    effect.bytes = 4;
    return effect;
}

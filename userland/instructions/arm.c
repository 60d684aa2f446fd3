/* 32-bit Arm: Thumb code, which is all that Cortex-M runs, and A32. Both are little-endian. */
#include "effect.h"

#define SP 13
#define LR 14
#define PC 15
#define ALWAYS 14
#define NO_CONDITION 15
#define CPS_ENABLE 2
#define CPS_DISABLE 3
#define CPSR_I 0x80u
#define PRIMASK 0x10
#define BASEPRI 0x11
#define BASEPRI_MAX 0x12 /* a write can only mask more */
#define FAULTMASK 0x13
#define MOV_LR_PC 0x01a0e00fu

static struct effect of_cps(unsigned imod, bool names_irq_or_fiq)
{
    return effect_is(!names_irq_or_fiq     ? ROLE_PLAIN
                     : imod == CPS_ENABLE  ? ROLE_UNMASK
                     : imod == CPS_DISABLE ? ROLE_MASK
                                           : ROLE_PLAIN);
}

/* Both instruction sets encode these alike. */
static struct effect of_coprocessor(uint32_t word)
{
    switch (word & 0x0fff0fff) {
    case 0x0e070f90: /* Armv5's wait for interrupt */
        return effect_is(ROLE_HALT);
    case 0x0e070f95: /* Armv6's isb, dsb and dmb */
    case 0x0e070f9a:
    case 0x0e070fba:
        return effect_is(ROLE_BARRIER);
    case 0x0e040f16: /* the GIC's priority mask */
        return effect_is(ROLE_UNMASK);
    default:
        return effect_is(ROLE_PLAIN);
    }
}

static struct effect of_narrow_thumb(uint32_t half, uint64_t pc)
{
    if ((half & 0xffe8) == 0xb660)
        return of_cps(CPS_ENABLE + field(half, 4, 1, 0), half & 3);
    if (half == 0xbf20 || half == 0xbf30) /* wfe, wfi */
        return effect_is(ROLE_HALT);
    if ((half & 0xff00) == 0xbf00 && half & 15) /* it */
        return (struct effect){.guards = (uint8_t)(4 - __builtin_ctz(half))};
    if ((half & 0xff83) == 0x4780) /* blx */
        return effect_is(ROLE_CALL);
    if ((half & 0xff83) == 0x4700 || (half & 0xfd87) == 0x4487) /* bx; mov or add to pc */
        return effect_is(field(half, 3, 4, 0) == LR ? ROLE_RETURN : ROLE_JUMP);
    if ((half & 0xff00) == 0xbd00) /* pop */
        return effect_is(ROLE_RETURN);
    if ((half & 0xf500) == 0xb100) /* cbz, cbnz */
        return may_jump_to(pc + (field(half, 9, 1, 6) | field(half, 3, 5, 1)));
    if (half >> 12 == 0xd && field(half, 8, 4, 0) < ALWAYS)
        return may_jump_to(pc + sign_extended(field(half, 0, 8, 1), 9));
    if (half >> 11 == 0x1c)
        return goes_to(ROLE_JUMP, pc + sign_extended(field(half, 0, 11, 1), 12));
    return effect_is(ROLE_PLAIN);
}

static struct effect of_thumb_msr(uint32_t word)
{
    unsigned special = field(word, 0, 7, 0); /* bit 7 picks the non-secure copy */
    bool writes_cpsr_c = (word & 0x1ff) == 0x100;

    if (special == PRIMASK || special == BASEPRI || special == FAULTMASK || writes_cpsr_c)
        return effect_is(ROLE_UNMASK);
    return effect_is(special == BASEPRI_MAX ? ROLE_MASK : ROLE_PLAIN);
}

static struct effect of_thumb_branch(uint32_t word, uint64_t pc)
{
    uint32_t offset = field(word, 26, 1, 24) | field(word, 16, 10, 12) | field(word, 0, 11, 1) |
                      field(~(word ^ word >> 13), 13, 1, 23) |
                      field(~(word ^ word >> 15), 11, 1, 22);

    switch (word & 0x5000) {
    case 0x5000:
        return goes_to(ROLE_CALL, pc + sign_extended(offset, 25));
    case 0x4000: /* to A32 */
        return goes_to(ROLE_CALL, (pc & ~3ull) + sign_extended(offset, 25));
    case 0x1000:
        return goes_to(ROLE_JUMP, pc + sign_extended(offset, 25));
    default:
        offset = field(word, 26, 1, 20) | field(word, 11, 1, 19) | field(word, 13, 1, 18) |
                 field(word, 16, 6, 12) | field(word, 0, 11, 1);
        return field(word, 22, 4, 0) < ALWAYS ? may_jump_to(pc + sign_extended(offset, 21))
                                              : effect_is(ROLE_PLAIN);
    }
}

/* The first half is the word's upper one, as in the manual. */
static struct effect of_wide_thumb(uint32_t word, uint64_t pc)
{
    if ((word & 0xfff0d000) == 0xf3808000)
        return of_thumb_msr(word);
    if (word == 0xf3af8002 || word == 0xf3af8003) /* wfe, wfi */
        return effect_is(ROLE_HALT);
    if ((word & 0xfffff800) == 0xf3af8000)
        return of_cps(field(word, 9, 2, 0), word & 0x60);
    if ((word & 0xffffff00) == 0xf3bf8f00)
        return effect_is(ROLE_BARRIER);
    if ((word & 0xffffff00) == 0xf3de8f00 || (word & 0xffd0ffff) == 0xe810c000 ||
        (word & 0xffd0ffff) == 0xe990c000) /* subs pc, lr; rfedb; rfeia */
        return effect_is(ROLE_TRAP_RETURN);
    if ((word & 0xf8008000) == 0xf0008000)
        return of_thumb_branch(word, pc);
    if ((word & 0xfe508000) == 0xe8108000 || (word & 0xff70f000) == 0xf850f000) /* ldm, ldr */
        return effect_is(field(word, 16, 4, 0) == SP ? ROLE_RETURN : ROLE_JUMP);
    if ((word & 0xfff0ffe0) == 0xe8d0f000) /* tbb, tbh */
        return effect_is(ROLE_JUMP);
    return word >> 28 == ALWAYS ? of_coprocessor(word) : effect_is(ROLE_PLAIN);
}

static struct effect of_unconditional_a32(uint32_t word, uint64_t target)
{
    if ((word & 0x0ff1fe20) == 0x01000000)
        return of_cps(field(word, 18, 2, 0), word & 0xc0);
    if ((word & 0x0e000000) == 0x0a000000) /* blx, to Thumb */
        return goes_to(ROLE_CALL, target + field(word, 24, 1, 1));
    if ((word & 0x0e50ffff) == 0x08100a00) /* rfe */
        return effect_is(ROLE_TRAP_RETURN);
    return effect_is((word & 0x0fffff00) == 0x057ff000 ? ROLE_BARRIER : ROLE_PLAIN);
}

/* A load or a computation, if it writes pc. */
static enum role role_of_a32_write(uint32_t word)
{
    bool is_computation = (word & 0x0c000000) == 0 && (word & 0x01800000) != 0x01000000 &&
                          (word & 0x02000090) != 0x90;

    if ((word & 0x0e108000) == 0x08108000) /* ldm */
        return word & 1u << 22 ? ROLE_TRAP_RETURN : ROLE_RETURN;
    if (field(word, 12, 4, 0) != PC)
        return ROLE_PLAIN;
    if ((word & 0x0c500000) == 0x04100000 && (word & 0x02000010) != 0x02000010) /* ldr */
        return field(word, 16, 4, 0) == SP ? ROLE_RETURN : ROLE_JUMP;
    if (is_computation && word & 1u << 20)
        return ROLE_TRAP_RETURN;
    return !is_computation ? ROLE_PLAIN : word == 0x01a0f00e ? ROLE_RETURN : ROLE_JUMP;
}

/* Without its condition. wfe is no halt here: locks use it, and masked interrupts do not end it. */
static struct effect of_conditional_a32(uint32_t word, uint64_t target)
{
    if ((word & 0x0e000000) == 0x0a000000)
        return goes_to(word & 1u << 24 ? ROLE_CALL : ROLE_JUMP, target);
    if ((word & ~15u) == 0x012fff30) /* blx */
        return effect_is(ROLE_CALL);
    if ((word & ~15u) == 0x012fff10) /* bx */
        return effect_is((word & 15) == LR ? ROLE_RETURN : ROLE_JUMP);
    if (word == 0x0320f003) /* wfi */
        return effect_is(ROLE_HALT);
    if (word == 0x0160006e) /* eret */
        return effect_is(ROLE_TRAP_RETURN);
    if ((word & 0x0ff1fff0) == 0x0121f000) /* msr cpsr_c, a register */
        return effect_is(ROLE_UNMASK);
    if ((word & 0x0ff1f000) == 0x0321f000) /* the same, a rotated byte */
        return effect_is((word & 0xff) * 0x100000001ull >> field(word, 8, 4, 1) & CPSR_I
                             ? ROLE_MASK
                             : ROLE_UNMASK);
    return word >> 24 == 0x0e ? of_coprocessor(word) : effect_is(role_of_a32_write(word));
}

static struct effect of_a32(const struct code_place *at)
{
    uint32_t word = bits_at(at, 0, 4);
    uint64_t target = at->address + 8 + sign_extended(field(word, 0, 24, 2), 26);
    struct effect effect = word >> 28 == NO_CONDITION
                               ? of_unconditional_a32(word, target)
                               : of_conditional_a32(word & 0x0fffffff, target);

    /* Armv4 has no blx. */
    if (!falls_through(&effect) && (bits_at(at, -4, 4) & 0x0fffffff) == MOV_LR_PC)
        effect.role = ROLE_CALL;
    effect.is_conditional = word >> 28 < ALWAYS;
    effect.bytes = 4;
    return effect;
}

struct effect arm_effect_at(const struct code_place *at)
{
    uint32_t half = bits_at(at, 0, 2);
    bool is_wide = half >> 11 >= 0x1d;
    struct effect effect;

    if (at->mode == MODE_A32)
        return of_a32(at);
    effect = is_wide ? of_wide_thumb(half << 16 | bits_at(at, 2, 2), at->address + 4)
                     : of_narrow_thumb(half, at->address + 4);
    effect.bytes = is_wide ? 4 : 2;
    return effect;
}

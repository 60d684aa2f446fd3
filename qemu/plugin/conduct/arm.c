#include "../conduct.h"

#define SP 13
#define LR 14
#define LR_OR_PC 0xc000u
#define R4_TO_R7 0x00f0u /* a switch on Cortex-M moves at least these, or r4 to r11 */

static struct conduct of_multiple(bool is_load, uint32_t registers, unsigned base)
{
    /* With the floating-point unit, lr is saved with them, and tells whose they are as well. */
    if (registers & LR_OR_PC)
        return USES(is_load ? SLOT_LOAD_LAST : SLOT_SAVE);
    if ((registers & R4_TO_R7) == R4_TO_R7 && base != SP)
        return USES(is_load ? SLOT_LOAD_REGISTERS : SLOT_SAVE_REGISTERS);
    return USES(SLOT_UNUSED);
}

static struct conduct of_single(bool is_load, unsigned reg)
{
    return USES(reg < LR ? SLOT_UNUSED : is_load ? SLOT_LOAD_LAST : SLOT_SAVE);
}

static struct conduct of_narrow_thumb(uint32_t half)
{
    if (half >> 8 == 0xdf || half >> 8 == 0xde || half >> 8 == 0xbe) /* svc; udf, bkpt */
        return half >> 8 == 0xdf ? SYSCALL : TRAP;
    if ((half & 0xf600) == 0xb400) /* push, pop */
        return of_multiple(half & 0x800, field(half, 8, 1, LR), SP);
    if (half >> 12 == 0xc)
        return of_multiple(half & 0x800, half & 0xff, field(half, 8, 3, 0));
    return SAFE_IF(half < 0x4800 || (half >= 0xa000 && half < 0xb300) || half >> 8 == 0xbf);
}

static struct conduct of_wide_thumb(uint32_t word)
{
    bool is_load = word & 1u << 20;

    if ((word & 0xfe400000) == 0xe8000000) /* ldm, stm */
        return of_multiple(is_load, word & 0xffff, field(word, 16, 4, 0));
    if ((word & 0xfe400000) == 0xe8400000 && word & 0x01200000) /* ldrd, strd */
        return is_load && field(word, 12, 4, 0) == LR
                   ? USES(SLOT_LOAD_FIRST)
                   : of_single(is_load, field(word, field(word, 12, 4, 0) == LR ? 12 : 8, 4, 0));
    if ((word & 0xff600000) == 0xf8400000) /* ldr, str */
        return of_single(is_load, field(word, 12, 4, 0));
    if ((word & 0xfff0f000) == 0xf7f0a000) /* udf */
        return TRAP;
    return SAFE_IF(word >> 25 == 0x75 || (word & 0xf8008000) == 0xf0000000);
}

static struct conduct of_a32(uint32_t word)
{
    bool is_load = word & 1u << 20;

    if (word >> 28 == 15)
        return USES(SLOT_UNUSED);
    if (field(word, 24, 4, 0) == 15)
        return SYSCALL;
    if ((word & 0x0ff000f0) == 0x07f000f0 || (word & 0x0ff000f0) == 0x01200070) /* udf, bkpt */
        return TRAP;
    if (field(word, 25, 3, 0) == 4)
        return of_multiple(is_load, word & 0xffff, field(word, 16, 4, 0));
    if ((word & 0x0c400000) == 0x04000000 && (word & 0x02000010) != 0x02000010)
        return of_single(is_load, field(word, 12, 4, 0));
    /* Data processing, less the loads, multiplies and moves of status that share its space. */
    return SAFE_IF(field(word, 26, 2, 0) == 0 && (word & 0x02000090) != 0x90 &&
                   (word & 0x01900000) != 0x01000000);
}

struct conduct arm_conduct_at(const struct code_place *at)
{
    uint32_t half = bits_at(at, 0, 2);

    if (at->mode == MODE_A32)
        return of_a32(bits_at(at, 0, 4));
    return half >> 11 >= 0x1d ? of_wide_thumb(half << 16 | bits_at(at, 2, 2))
                              : of_narrow_thumb(half);
}

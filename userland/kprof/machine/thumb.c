/* Thumb code, of every Cortex-M. A32 code is not followed. */
#include "machine.h"

#define SP 13
#define LR 14
#define PC 15
#define NOP 0xbf00
#define OLD_NOP 0x46c0 /* mov r8, r8 */
#define WIDE_NOP 0xf3af8000u

static struct value get(const struct step *step, unsigned name)
{
    return name == PC ? constant(step->at.address + 4) : value_of(step, name);
}

static void put(struct step *step, unsigned name, struct value value)
{
    if (name == PC)
        step->destination = value;
    else
        set_register(step, name, value);
}

static struct value base_of(const struct step *step, unsigned name)
{
    return name == PC ? constant((step->at.address + 4) & ~3ull) : value_of(step, name);
}

static void transfer(struct step *step, unsigned name, struct value where, bool is_load,
                     bool is_whole)
{
    if (is_load)
        put(step, name, is_whole ? load_word(step, where) : UNKNOWN);
    else
        store_word(step, where, is_whole ? get(step, name) : UNKNOWN);
}

static void transfer_list(struct step *step, unsigned base, uint32_t list, bool is_load,
                          bool goes_down, bool writes_back)
{
    uint64_t bytes = 4 * (uint64_t)__builtin_popcount(list);
    struct value moved = plus(get(step, base), goes_down ? -bytes : bytes);
    struct value where = goes_down ? moved : get(step, base);

    for (uint32_t left = list; left; left &= left - 1, where = plus(where, 4))
        transfer(step, (unsigned)__builtin_ctz(left), where, is_load, true);
    if (writes_back && !(is_load && list >> base & 1))
        put(step, base, moved);
}

static void simulate_arithmetic(struct step *step, uint32_t half)
{
    unsigned to = half & 7, from = field(half, 3, 3, 0), third = field(half, 6, 3, 0);
    unsigned high = field(half, 8, 3, 0), operation = field(half, 6, 4, 0);

    if (half >> 11 == 0)
        put(step, to, shifted(get(step, from), field(half, 6, 5, 0)));
    else if (half >> 11 == 3)
        put(step, to,
            (half & 0x200 ? difference_of : sum_of)(
                get(step, from), half & 0x400 ? constant(third) : get(step, third)));
    else if (half >> 11 == 4)
        put(step, high, constant(half & 0xff));
    else if (half >> 12 == 3)
        put(step, high, plus(get(step, high), half & 0x800 ? -(half & 0xff) : half & 0xff));
    else if (half >> 11 == 8 && operation == 9) /* negs */
        put(step, to, difference_of(constant(0), get(step, from)));
    else if (half >> 11 == 8 && operation == 14) /* bics */
        put(step, to, rounded(step, get(step, to)));
    else if (half >> 11 != 5 && (half >> 11 != 8 || operation >> 2 != 2)) /* no comparison */
        put(step, to, UNKNOWN);
}

/* add, cmp, mov, and bx or blx */
static void simulate_high_registers(struct step *step, uint32_t half)
{
    unsigned to = (half & 7) | field(half, 7, 1, 3), operation = field(half, 8, 2, 0);
    struct value from = get(step, field(half, 3, 4, 0));

    /* The helper of a switch returns to a case, somewhere after its call. */
    if (operation == 0 && to == LR && is_same(get(step, LR), at_entry(LR)))
        put(step, LR, plus(at_entry(LR), MOVED_ON));
    else if (operation != 1)
        put(step, operation == 3 ? PC : to, operation ? from : sum_of(get(step, to), from));
}

static void simulate_miscellany(struct step *step, uint32_t half)
{
    bool is_pop = half & 0x800;

    if ((half & 0xff00) == 0xb000)
        put(step, SP,
            plus(get(step, SP), half & 0x80 ? -field(half, 0, 7, 2) : field(half, 0, 7, 2)));
    else if ((half & 0xf600) == 0xb400)
        transfer_list(step, SP, (half & 0xff) | field(half, 8, 1, is_pop ? PC : LR), is_pop,
                      !is_pop, true);
    else if ((half & 0xf700) == 0xb200) /* extensions and reversals */
        put(step, half & 7, UNKNOWN);
    for (unsigned guarded = 1; guarded < step->effect.guards; guarded++)
        step->elses |= (uint8_t)(((half >> (4 - guarded) ^ half >> 4) & 1) << guarded);
}

static void simulate_narrow(struct step *step, uint32_t half)
{
    unsigned high = field(half, 8, 3, 0), group = half >> 12;
    uint32_t words = field(half, 0, 8, 2);
    bool is_load = half & 0x800;

    step->is_padding = half == NOP || half == OLD_NOP || half == 0;
    step->is_trap = half >> 8 == 0xde || half >> 8 == 0xbe; /* udf, bkpt */
    if (half < 0x4400)
        simulate_arithmetic(step, half);
    else if (half < 0x4800)
        simulate_high_registers(step, half);
    else if (group == 4 || group == 9)
        transfer(step, high, plus(base_of(step, group == 4 ? PC : SP), words), is_load, true);
    else if (group == 5)
        transfer(step, half & 7, UNKNOWN, half >= 0x5600, false);
    else if (group <= 8)
        transfer(step, half & 7,
                 group == 6 ? plus(get(step, field(half, 3, 3, 0)), field(half, 6, 5, 2)) : UNKNOWN,
                 is_load, group == 6);
    else if (group == 10)
        put(step, high, plus(base_of(step, is_load ? SP : PC), words));
    else if (group == 11)
        simulate_miscellany(step, half);
    else if (group == 12)
        transfer_list(step, high, half & 0xff, is_load, false, true);
}

/* Bits 24, 23 and 21 say: offset first, upwards, write back. */
static struct value index_base(struct step *step, uint32_t word, struct value *moved)
{
    struct value base = base_of(step, field(word, 16, 4, 0));

    *moved = plus(base, word & 1u << 23 ? field(word, 0, 8, 2) : -field(word, 0, 8, 2));
    return word & 1u << 24 ? *moved : base;
}

static void simulate_dual(struct step *step, uint32_t word)
{
    unsigned first = field(word, 12, 4, 0), second = field(word, 8, 4, 0);
    bool is_load = word & 1u << 20;
    struct value moved, where = index_base(step, word, &moved);

    if ((word & 0xfff0ffe0) == 0xe8d0f000) { /* tbb, tbh */
        step->is_switch = true;
    } else if (!(word & 0x01200000)) { /* the exclusive and ordered accesses */
        put(step, is_load ? first : word & 1u << 23 ? word & 15 : second, UNKNOWN);
    } else if (word != 0xe97fe97f) { /* sg */
        transfer(step, first, where, is_load, true);
        transfer(step, second, plus(where, 4), is_load, true);
        if (word & 1u << 21)
            put(step, field(word, 16, 4, 0), moved);
    }
}

static void simulate_single(struct step *step, uint32_t word)
{
    unsigned base = field(word, 16, 4, 0), name = field(word, 12, 4, 0);
    bool is_load = word & 1u << 20, is_whole = field(word, 21, 2, 0) == 2;
    struct value start = base_of(step, base);
    struct value moved = plus(start, word & 0x200 ? word & 0xff : -(word & 0xff));

    if (name == PC && !is_whole) /* a hint */
        return;
    if (base == PC || word & 1u << 23) {
        transfer(step, name, plus(start, word & 1u << 23 ? word & 0xfff : -(word & 0xfff)), is_load,
                 is_whole);
    } else if (word & 0x800) {
        transfer(step, name, word & 0x400 ? moved : start, is_load, is_whole);
        if (word & 0x100)
            put(step, base, moved);
    } else {
        transfer(step, name, UNKNOWN, is_load, false);
    }
}

static uint32_t expand_immediate(uint32_t bits)
{
    static const uint32_t patterns[] = {1, 0x00010001, 0x01000100, 0x01010101};
    uint32_t unrotated = 0x80 | (bits & 0x7f);

    return bits < 0x400 ? (bits & 0xff) * patterns[bits >> 8]
                        : unrotated >> (bits >> 7) | unrotated << (32 - (bits >> 7));
}

/* With pc as its destination it only compares, and with pc as its source it moves. */
static void compute(struct step *step, uint32_t word, struct value operand)
{
    unsigned to = field(word, 8, 4, 0), from = field(word, 16, 4, 0);
    unsigned operation = field(word, 21, 4, 0);

    if (to == PC)
        return;
    put(step, to,
        operation == 8                 ? sum_of(get(step, from), operand)
        : operation == 13              ? difference_of(get(step, from), operand)
        : operation == 2 && from == PC ? operand
        : operation == 3 && from == PC ? difference_of(constant(UINT32_MAX), operand)
        : operation == 1               ? rounded(step, get(step, from))
                                       : UNKNOWN);
}

static void simulate_plain_immediate(struct step *step, uint32_t word, uint32_t bits)
{
    unsigned to = field(word, 8, 4, 0), from = field(word, 16, 4, 0);
    unsigned operation = field(word, 20, 5, 0);

    put(step, to,
        operation == 0    ? plus(base_of(step, from), bits)
        : operation == 10 ? plus(base_of(step, from), -bits)
        : operation == 4  ? constant(from << 12 | bits)
        : operation == 12 ? with_bits(get(step, to), 0xffff0000u, (from << 12 | bits) << 16)
                          : UNKNOWN);
}

static void simulate_coprocessor(struct step *step, uint32_t word)
{
    struct value moved;

    if ((word & 0x0f100010) == 0x0e100010 || (word & 0x0ff00000) == 0x0c500000) { /* mrc, mrrc */
        put(step, field(word, 12, 4, 0), UNKNOWN);
        if (!(word & 1u << 25))
            put(step, field(word, 16, 4, 0), UNKNOWN);
    } else if ((word & 0x0e200000) == 0x0c200000 && word & 0x01800000) { /* as vpush and vpop */
        index_base(step, word, &moved);
        put(step, field(word, 16, 4, 0), moved);
    }
}

static void simulate_control(struct step *step, uint32_t word)
{
    unsigned special = word & 0xff;

    if ((word & 0xffe0d000) == 0xf3e08000) /* mrs */
        put(step, field(word, 8, 4, 0), UNKNOWN);
    else if ((word & 0xfff0d000) == 0xf3808000 && special == 8) /* msr msp */
        put(step, SP, UNKNOWN);
}

/* The first half is the word's upper one, as in the manual. */
static void simulate_wide(struct step *step, uint32_t word)
{
    uint32_t bits = field(word, 26, 1, 11) | field(word, 12, 3, 8) | (word & 0xff);

    step->is_padding = word == WIDE_NOP;
    if ((word & 0xec000000) == 0xec000000) {
        simulate_coprocessor(step, word);
    } else if ((word & 0xfe400000) == 0xe8000000) {
        transfer_list(step, field(word, 16, 4, 0), word & 0xffff, word & 1u << 20, word & 1u << 24,
                      word & 1u << 21);
    } else if (word >> 25 == 0x74) {
        simulate_dual(step, word);
    } else if (word >> 25 == 0x75) {
        compute(step, word,
                word & 0x30
                    ? UNKNOWN
                    : shifted(get(step, word & 15), field(word, 12, 3, 2) | field(word, 6, 2, 0)));
    } else if (word >> 27 == 0x1e && word & 0x8000) {
        simulate_control(step, word);
    } else if (word >> 27 == 0x1e && word & 1u << 25) {
        simulate_plain_immediate(step, word, bits);
    } else if (word >> 27 == 0x1e) {
        compute(step, word, constant(expand_immediate(bits)));
    } else if (word >> 25 == 0x7c) {
        simulate_single(step, word);
    } else {
        put(step, field(word, 8, 4, 0), UNKNOWN);
        if (word >> 23 == 0x1f7) /* a long product */
            put(step, field(word, 12, 4, 0), UNKNOWN);
    }
}

void simulate_thumb(struct step *step)
{
    uint32_t half = bits_at(&step->at, 0, 2);

    step->link = LR;
    if (step->at.mode != MODE_USUAL)
        step->effect.bytes = 0;
    else if (step->effect.bytes == 2)
        simulate_narrow(step, half);
    else
        simulate_wide(step, half << 16 | bits_at(&step->at, 2, 2));
}

/* 64-bit Arm. A return address counts as the same when it is signed. */
#include "machine.h"

#define LR 30
#define SP 31 /* or the zero register, as the instruction has it */
#define NOP 0xd503201fu

static struct value get(const struct step *step, unsigned name)
{
    return name == SP ? constant(0) : value_of(step, name);
}

/* Writing half of a register clears the rest, so a constant is still whole. */
static struct value sized(uint32_t word, struct value value)
{
    return word >> 31 ? value : with_bits(value, 0, 0);
}

static void put(struct step *step, unsigned name, struct value value)
{
    if (name != SP)
        set_register(step, name, value);
}

/* An instruction that sets the flags cannot write sp. */
static void put_sum(struct step *step, uint32_t word, struct value a, struct value b, bool has_sp)
{
    struct value result = sized(word, (word >> 30 & 1 ? difference_of : sum_of)(a, b));

    (has_sp && !(word >> 29 & 1) ? set_register : put)(step, word & 31, result);
}

static void simulate_immediate(struct step *step, uint32_t word)
{
    unsigned to = word & 31, kind = field(word, 23, 3, 0), operation = field(word, 29, 2, 0);
    uint64_t distance = sign_extended(field(word, 5, 19, 2) | operation, 21);
    unsigned place = field(word, 21, 2, 4);
    uint64_t half = (uint64_t)field(word, 5, 16, 0) << place;

    if (kind < 2) /* adr, adrp */
        put(step, to,
            constant(word >> 31 ? (step->at.address & ~0xfffull) + (distance << 12)
                                : step->at.address + distance));
    else if (kind == 2)
        put_sum(step, word, value_of(step, field(word, 5, 5, 0)),
                constant(field(word, 10, 12, word >> 22 & 1 ? 12 : 0)), true);
    else if (kind == 5) /* movn, movz, movk */
        put(step, to,
            operation == 3
                ? with_bits(get(step, to), (uint32_t)(0xffffull << place), (uint32_t)half)
                : constant(operation ? half : ~half));
    else
        (kind == 3 || (kind == 4 && operation != 3) ? set_register : put)(step, to, UNKNOWN);
}

static void simulate_register(struct step *step, uint32_t word)
{
    unsigned first = field(word, 5, 5, 0);
    struct value second = get(step, field(word, 16, 5, 0));

    if ((word & 0x7fe0ffe0) == 0x2a0003e0) /* mov */
        put(step, word & 31, sized(word, second));
    else if ((word & 0x1fe00000) == 0x0b200000) /* add or sub, extended */
        put_sum(step, word, value_of(step, first),
                word & 0x4000 ? shifted(second, field(word, 10, 3, 0)) : UNKNOWN, true);
    else if ((word & 0x1fe00000) == 0x0b000000)
        put_sum(step, word, get(step, first), shifted(second, field(word, 10, 6, 0)), false);
    else if ((word & 0x1fe00000) != 0x1a400000 && (word & 0xffff8000) != 0xdac10000 &&
             (word & 0xfffff800) != 0xdac14000) /* ccmp; and those that sign or strip a pointer */
        put(step, word & 31, UNKNOWN);
}

struct access {
    unsigned count, names[2], bytes;
    uint64_t offset;
    bool is_load, is_integer, is_post_indexed, writes_back;
};

static void access_memory(struct step *step, unsigned base, struct access access)
{
    struct value moved = plus(value_of(step, base), access.offset);
    struct value where = access.is_post_indexed ? value_of(step, base) : moved;
    bool is_whole = access.is_integer && access.bytes == 8;

    for (unsigned index = 0; index < access.count; index++, where = plus(where, access.bytes)) {
        if (!access.is_load)
            store_word(step, where, is_whole ? get(step, access.names[index]) : UNKNOWN);
        else if (access.is_integer)
            put(step, access.names[index],
                is_whole ? machine_load(step->convention, step->machine, where) : UNKNOWN);
    }
    if (access.writes_back)
        set_register(step, base, moved);
}

/* Exclusive and atomic accesses, literals and register offsets never restore a frame. */
static void forget_loaded(struct step *step, uint32_t word)
{
    bool is_exclusive = (word & 0x3f000000) == 0x08000000;

    if (word & 1u << 26)
        return;
    if (is_exclusive && field(word, 16, 5, 0) != SP)
        put(step, field(word, 16, 5, 0), UNKNOWN);
    if (is_exclusive && word >> 22 & 1)
        put(step, field(word, 10, 5, 0), UNKNOWN);
    if (is_exclusive ? word >> 22 & 1 : (word & 0x3fe00c00) != 0x38200800)
        put(step, word & 31, UNKNOWN);
}

static void simulate_access(struct step *step, uint32_t word)
{
    struct access access = {
        1, {word & 31, field(word, 10, 5, 0)}, .is_integer = !(word & 1u << 26)};
    unsigned size = word >> 30, operation = field(word, 22, 2, 0), mode = field(word, 10, 2, 0);

    if ((word & 0x3a000000) == 0x28000000) { /* a pair */
        mode = field(word, 23, 2, 0);
        access.count = 2;
        access.bytes = 4u << (access.is_integer ? size / 2 : size);
        access.offset = sign_extended(field(word, 15, 7, 0), 7) * access.bytes;
        access.is_load = operation & 1;
    } else if ((word & 0x3b000000) == 0x39000000 || (word & 0x3b200000) == 0x38000000) {
        access.bytes = !access.is_integer && operation > 1 ? 16 : 1u << size;
        access.is_load = access.is_integer ? operation : operation & 1;
        access.is_integer &= size != 3 || operation != 2; /* prfm */
        access.offset = word & 1u << 24 ? field(word, 10, 12, 0) * access.bytes
                                        : sign_extended(field(word, 12, 9, 0), 9);
        mode = word & 1u << 24 ? 0 : mode;
    } else {
        forget_loaded(step, word);
        return;
    }
    access.writes_back = mode & 1;
    access.is_post_indexed = mode == 1;
    access_memory(step, field(word, 5, 5, 0), access);
}

void simulate_aarch64(struct step *step)
{
    uint32_t word = bits_at(&step->at, 0, 4);

    step->is_padding = word == NOP || word == 0;
    step->is_trap = (word & 0xffe0001f) == 0xd4200000 || word >> 16 == 0; /* brk, udf */
    step->link = LR;
    if ((word & 0xfe000000) == 0xd6000000) /* retaa and retab name no register */
        step->destination =
            get(step, (word & 0xfffffbff) == 0xd65f0bff ? LR : field(word, 5, 5, 0));
    else if ((word & 0x1c000000) == 0x10000000)
        simulate_immediate(step, word);
    else if ((word & 0x0e000000) == 0x0a000000)
        simulate_register(step, word);
    else if ((word & 0x0a000000) == 0x08000000)
        simulate_access(step, word);
    else if ((word & 0xffe00000) == 0xd5200000 || /* mrs; then the moves from vector registers */
             ((word & 0x7f20fc00) == 0x1e200000 && field(word, 16, 3, 0) != 7 &&
              field(word, 17, 2, 0) != 1) ||
             (word & 0xbfe0ec00) == 0x0e002c00)
        put(step, word & 31, UNKNOWN);
    else if ((word & 0xff800000) == 0x04000000 && (word & 0x20f81f) == 0x20501f) /* addvl sp */
        set_register(step, SP, UNKNOWN);
}

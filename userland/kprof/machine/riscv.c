/* RISC-V, with 32 or 64 bits. */
#include "machine.h"

#define RA 1
#define SP 2
#define NOP 0x13
#define C_NOP 1
#define EBREAK 0x00100073u
#define UNIMP 0xc0001073u
#define C_EBREAK 0x9002

enum opcode {
    LOAD = 0x03,
    LOAD_FP = 0x07,
    FENCE = 0x0f,
    OP_IMM = 0x13,
    AUIPC = 0x17,
    OP_IMM_32 = 0x1b,
    STORE = 0x23,
    STORE_FP = 0x27,
    OP = 0x33,
    LUI = 0x37,
    OP_FP = 0x53,
    BRANCH = 0x63,
    JALR = 0x67,
    JAL = 0x6f
};

static struct value get(const struct step *step, unsigned name)
{
    return name ? value_of(step, name) : constant(0);
}

static void put(struct step *step, unsigned name, struct value value)
{
    if (name)
        set_register(step, name, value);
}

/* `width` is 2 for 32 bits and 3 for 64, in both encodings. */
static bool is_whole(const struct step *step, unsigned width)
{
    return 1u << width == step->convention->word_bytes;
}

static void load(struct step *step, unsigned to, unsigned base, uint64_t offset, unsigned width)
{
    struct value where = plus(get(step, base), offset);

    put(step, to,
        is_whole(step, width) ? machine_load(step->convention, step->machine, where) : UNKNOWN);
}

static void store(struct step *step, unsigned from, unsigned base, uint64_t offset, unsigned width)
{
    store_word(step, plus(get(step, base), offset),
               is_whole(step, width) ? get(step, from) : UNKNOWN);
}

static struct value if_constant(struct value value)
{
    return with_bits(value, 0, 0);
}

/* Of the operations on floating-point registers, these write an integer one. */
static bool gives_integer(uint32_t word)
{
    return word >> 27 == 0x14 || word >> 27 == 0x18 || word >> 27 == 0x1c;
}

static void simulate_word(struct step *step, uint32_t word)
{
    unsigned opcode = word & 0x7f, to = field(word, 7, 5, 0), function = field(word, 12, 3, 0);
    unsigned first = field(word, 15, 5, 0), second = field(word, 20, 5, 0);
    uint64_t immediate = sign_extended(word >> 20, 12);

    step->is_padding = word == NOP;
    if (opcode == JAL || opcode == JALR) {
        step->link = (uint8_t)to;
        step->destination = opcode == JALR ? plus(get(step, first), immediate) : UNKNOWN;
    } else if (opcode == LOAD) {
        load(step, to, first, immediate, function);
    } else if (opcode == STORE) {
        store(step, second, first, sign_extended(field(word, 25, 7, 5) | to, 12), function);
    } else if (opcode == LUI || opcode == AUIPC) {
        put(step, to, constant((word & ~0xfffu) + (opcode == AUIPC ? step->at.address : 0)));
    } else if (opcode == OP_IMM && function == 0) {
        put(step, to, plus(get(step, first), immediate));
    } else if (opcode == OP_IMM_32 && function == 0) {
        put(step, to, if_constant(plus(get(step, first), immediate)));
    } else if (opcode == OP_IMM && function == 1 && word >> 26 == 0) {
        put(step, to, shifted(get(step, first), (unsigned)immediate));
    } else if (opcode == OP && function == 0 && (word >> 25 & ~0x20u) == 0) {
        put(step, to, (word >> 30 ? difference_of : sum_of)(get(step, first), get(step, second)));
    } else if (opcode == OP_FP ? gives_integer(word)
                               : opcode != BRANCH && opcode != FENCE && opcode != LOAD_FP &&
                                     opcode != STORE_FP && opcode >> 4 != 4) {
        put(step, to, UNKNOWN);
    }
}

/* c.jr, c.mv, c.jalr and c.add */
static void simulate_move(struct step *step, uint32_t half)
{
    unsigned to = field(half, 7, 5, 0), from = field(half, 2, 5, 0);

    if (!from)
        step->destination = get(step, to);
    else
        put(step, to, half & 0x1000 ? sum_of(get(step, to), get(step, from)) : get(step, from));
}

#define COMPRESSED(quadrant, function) ((quadrant) << 3 | (function))

static void simulate_compressed(struct step *step, uint32_t half)
{
    unsigned to = field(half, 7, 5, 0), low = 8 + field(half, 2, 3, 0), high = 8 + to % 8;
    unsigned width = 2 + field(half, 13, 1, 0);
    uint64_t small = sign_extended(field(half, 12, 1, 5) | field(half, 2, 5, 0), 6);
    uint32_t offset =
        field(half, 10, 3, 3) |
        (width == 3 ? field(half, 5, 2, 6) : field(half, 6, 1, 2) | field(half, 5, 1, 6));
    bool is_float = width == 3 && step->convention->word_bytes == 4;

    step->is_padding = half == C_NOP || half == 0;
    step->link = RA;
    switch (COMPRESSED(half & 3, half >> 13)) {
    case COMPRESSED(0, 0): /* c.addi4spn */
        put(step, low,
            plus(get(step, SP), field(half, 11, 2, 4) | field(half, 7, 4, 6) |
                                    field(half, 6, 1, 2) | field(half, 5, 1, 3)));
        break;
    case COMPRESSED(0, 2): /* c.lw, c.ld */
    case COMPRESSED(0, 3):
        if (!is_float)
            load(step, low, high, offset, width);
        break;
    case COMPRESSED(0, 4): /* the loads of bytes and halves */
        if (!(half & 0x800))
            put(step, low, UNKNOWN);
        break;
    case COMPRESSED(0, 6): /* c.sw, c.sd */
    case COMPRESSED(0, 7):
        store(step, low, high, offset, width);
        break;
    case COMPRESSED(1, 0): /* c.addi */
        put(step, to, plus(get(step, to), small));
        break;
    case COMPRESSED(1, 1): /* c.addiw, or c.jal */
        if (step->convention->word_bytes == 8)
            put(step, to, if_constant(plus(get(step, to), small)));
        break;
    case COMPRESSED(1, 2): /* c.li */
        put(step, to, constant(small));
        break;
    case COMPRESSED(1, 3): /* c.lui, c.addi16sp */
        put(step, to,
            to != SP
                ? constant(small << 12)
                : plus(get(step, SP), sign_extended(field(half, 12, 1, 9) | field(half, 3, 2, 7) |
                                                        field(half, 5, 1, 6) |
                                                        field(half, 2, 1, 5) | field(half, 6, 1, 4),
                                                    10)));
        break;
    case COMPRESSED(1, 4):
        put(step, high, UNKNOWN);
        break;
    case COMPRESSED(2, 0): /* c.slli */
        put(step, to, shifted(get(step, to), small & 63));
        break;
    case COMPRESSED(2, 2): /* c.lwsp, c.ldsp */
    case COMPRESSED(2, 3):
        if (!is_float)
            load(step, to, SP,
                 field(half, 12, 1, 5) | field(half, width + 2, 5 - width, width) |
                     field(half, 2, width, 6),
                 width);
        break;
    case COMPRESSED(2, 4):
        simulate_move(step, half);
        break;
    case COMPRESSED(2, 6): /* c.swsp, c.sdsp */
    case COMPRESSED(2, 7):
        store(step, field(half, 2, 5, 0), SP,
              field(half, width + 7, 6 - width, width) | field(half, 7, width, 6), width);
        break;
    default:
        break;
    }
}

void simulate_riscv(struct step *step)
{
    uint32_t word = bits_at(&step->at, 0, 4);

    step->is_trap =
        word == EBREAK || word == UNIMP || (word & 0xffff) == C_EBREAK || !(word & 0xffff);
    if (step->effect.bytes == 4)
        simulate_word(step, word);
    else
        simulate_compressed(step, word & 0xffff);
}

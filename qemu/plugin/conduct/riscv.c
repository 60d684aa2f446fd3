#include "../conduct.h"

#define RA 1
#define ECALL 0x00000073u
#define EBREAK 0x00100073u
#define UNIMP 0xc0001073u
#define C_EBREAK 0x9002u

enum opcode {
    LOAD = 0x03,
    OP_IMM = 0x13,
    AUIPC = 0x17,
    OP_IMM_32 = 0x1b,
    STORE = 0x23,
    OP = 0x33,
    LUI = 0x37,
    OP_32 = 0x3b
};

/* The width is that of a register: 2 for a word, 3 for a double word. */
static struct conduct of_compressed(uint32_t half, unsigned width)
{
    unsigned quadrant = half % 4, operation = half >> 13;

    if (half == C_EBREAK || !half)
        return TRAP;
    if (quadrant == 2 && operation == width && field(half, 7, 5, 0) == RA)
        return USES(SLOT_LOAD_LAST);
    if (quadrant == 2 && operation == 4 + width && field(half, 2, 5, 0) == RA)
        return USES(SLOT_SAVE);
    return SAFE_IF(quadrant == 1 || operation == 0 || (quadrant == 2 && operation == 4));
}

struct conduct riscv_conduct_at(const struct code_place *at)
{
    uint32_t word = bits_at(at, 0, 4);
    unsigned opcode = word & 0x7f, width = at->target->word_bytes == 8 ? 3 : 2;

    if (word % 4 != 3)
        return of_compressed(word & 0xffff, width);
    if (word == ECALL || word == EBREAK || word == UNIMP)
        return word == ECALL ? SYSCALL : TRAP;
    if (opcode == LOAD && field(word, 12, 3, 0) == width && field(word, 7, 5, 0) == RA)
        return USES(SLOT_LOAD_LAST);
    if (opcode == STORE && field(word, 12, 3, 0) == width && field(word, 20, 5, 0) == RA)
        return USES(SLOT_SAVE);
    return SAFE_IF(opcode == OP || opcode == OP_IMM || opcode == OP_32 || opcode == OP_IMM_32 ||
                   opcode == LUI || opcode == AUIPC);
}

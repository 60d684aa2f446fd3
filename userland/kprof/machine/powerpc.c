/* 32-bit powerpc. */
#include "../../instructions/powerpc.h"

#include "machine.h"

#define LR 32
#define CTR 33
#define TRAP 0x7fe00008u
#define NOP 0x60000000u

enum opcode {
    ADDI = 14,
    ADDIS = 15,
    ORI = 24,
    LWZ = 32,
    LMW = 46,
    STMW = 47,
    LAST_ACCESS = 55
};

enum extended_opcode {
    SUBF = 40,
    STWUX = 183,
    ADD = 266,
    MFSPR = 339,
    OR = 444,
    MTSPR = 467,
    BCCTR = 528
};

/* As a base, r0 stands for 0. */
static struct value base_of(const struct step *step, uint32_t word)
{
    return field(word, 16, 5, 0) ? value_of(step, field(word, 16, 5, 0)) : constant(0);
}

static unsigned special_register(uint32_t word)
{
    unsigned number = field(word, 16, 5, 0) | field(word, 11, 5, 5);

    return number == 8 ? LR : number == 9 ? CTR : NO_REGISTER;
}

static bool is_one_of(unsigned code, const uint16_t *codes, size_t count)
{
    while (count--)
        if (codes[count] == code)
            return true;
    return false;
}

#define IS_ONE_OF(code, codes) is_one_of(code, codes, sizeof(codes) / sizeof *(codes))

static void forget_written(struct step *step, uint32_t word)
{
    /* Logical operations, shifts and updating accesses write to their second field. */
    static const uint16_t second[] = {24,  26,  28,  60,  124, 247, 284, 316, 412, 439, 444,
                                      476, 536, 567, 631, 695, 759, 792, 824, 922, 954};
    static const uint16_t both[] = {55, 119, 311, 375};
    /* Comparisons, traps, stores, floating-point loads, and the control of caches and the CPU. */
    static const uint16_t neither[] = {0,   4,   22,  32,  54,  86,  131, 144, 146, 150,
                                       151, 163, 215, 246, 278, 407, 470, 535, 598, 599,
                                       662, 663, 727, 854, 918, 982, 983, 1014};
    unsigned code = field(word, 1, 10, 0);

    if (IS_ONE_OF(code, second) || IS_ONE_OF(code, both))
        set_register(step, field(word, 16, 5, 0), UNKNOWN);
    if (!IS_ONE_OF(code, second) && !IS_ONE_OF(code, neither) && field(word, 21, 5, 0) != 1)
        set_register(step, field(word, 21, 5, 0), UNKNOWN);
}

static void simulate_extended(struct step *step, uint32_t word)
{
    unsigned first = field(word, 21, 5, 0), second = field(word, 16, 5, 0);
    unsigned third = field(word, 11, 5, 0), code = field(word, 1, 10, 0);
    unsigned special = special_register(word);
    struct value sum = sum_of(value_of(step, second), value_of(step, third));

    if (code == OR && first == third) {
        set_register(step, second, value_of(step, first));
    } else if (code == ADD) {
        set_register(step, first, sum);
    } else if (code == SUBF) {
        set_register(step, first, difference_of(value_of(step, third), value_of(step, second)));
    } else if (code == STWUX) {
        store_word(step, sum, value_of(step, first));
        set_register(step, second, sum);
    } else if (code == MFSPR) {
        set_register(step, first, special == NO_REGISTER ? UNKNOWN : value_of(step, special));
    } else if (code != MTSPR) {
        forget_written(step, word);
    } else if (special != NO_REGISTER) {
        set_register(step, special, value_of(step, first));
    }
}

/* An odd opcode updates its base. Bit 2 tells a store from a load. */
static void simulate_access(struct step *step, uint32_t word)
{
    unsigned opcode = word >> 26, first = field(word, 21, 5, 0);
    struct value where = plus(base_of(step, word), sign_extended(word & 0xffff, 16));
    bool is_multiple = opcode == LMW || opcode == STMW;

    for (unsigned name = first; name <= (is_multiple ? 31 : first) && opcode <= STMW; name++) {
        struct value at = plus(where, 4 * (name - first));
        bool is_whole = is_multiple || (opcode & ~5u) == LWZ;

        if (opcode & 4 && opcode != LMW)
            store_word(step, at, is_whole ? value_of(step, name) : UNKNOWN);
        else
            set_register(step, name, is_whole ? load_word(step, at) : UNKNOWN);
    }
    /* However large a frame has grown, its first word leads to the caller's. */
    if (opcode == LWZ && (word & 0x1fffff) == 1 << 16 && !where.kind)
        set_register(step, first, at_entry(1));
    if (opcode & 1 && !is_multiple)
        set_register(step, field(word, 16, 5, 0), where);
}

void simulate_powerpc(struct step *step)
{
    uint32_t word = word_near(&step->at, 0), opcode = word >> 26;
    unsigned first = field(word, 21, 5, 0), second = field(word, 16, 5, 0);
    unsigned scale = opcode & 1 ? 16 : 0;

    step->is_padding = word == NOP || word == 0;
    step->is_trap = word == TRAP;
    step->link = LR;
    if (opcode == BRANCH_TO_REGISTER)
        step->destination = value_of(step, field(word, 1, 10, 0) == BCCTR ? CTR : LR);
    else if (opcode == BC && !(word & 1u << 23))
        set_register(step, CTR, UNKNOWN);
    else if (opcode == ADDI || opcode == ADDIS)
        set_register(step, first,
                     plus(base_of(step, word), sign_extended(word & 0xffff, 16) << scale));
    else if ((opcode == ORI || opcode == ORIS) && word != NOP)
        set_register(step, second, with_bits(value_of(step, first), 0, (word & 0xffff) << scale));
    else if (opcode == EXTENDED)
        simulate_extended(step, word);
    else if (opcode >= LWZ && opcode <= LAST_ACCESS)
        simulate_access(step, word);
    else if (opcode >= 20 && opcode <= 29 && word != NOP) /* rotations and logical operations */
        set_register(step, second, UNKNOWN);
    else if (opcode == 7 || opcode == 8 || opcode == 12 || opcode == 13)
        set_register(step, first, UNKNOWN);
}

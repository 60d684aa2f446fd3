#include "../../../userland/instructions/powerpc.h"

#include "../conduct.h"

#define SC 17
#define LWZ 32
#define STW 36
#define TRAP_ALWAYS 0x7fe00008u
#define MFLR 0x7c0802a6u
#define MTLR 0x7c0803a6u
#define REACH 8 /* instructions between a move of lr and its load or store */

/* Compilers move lr through r0 and the stack. A switch or setjmp may use any registers. */
static bool is_link_word(const struct code_place *at, uint32_t word, uint32_t move, int direction)
{
    if (field(word, 16, 10, 0) == 1)
        return true;
    for (int distance = 1; distance <= REACH; distance++) {
        uint32_t near = word_near(at, 4 * direction * distance);

        if (near == (move | field(word, 21, 5, 21)))
            return true;
        if (direction > 0 && near >> 21 == word >> 21)
            return false;
    }
    return false;
}

static bool computes(uint32_t word)
{
    static const uint16_t extended[] = {0,   24,  26,  28,  32,  40,  60,
                                        104, 124, 235, 266, 316, 444, 536};
    unsigned opcode = word >> 26;

    for (size_t index = 0; opcode == EXTENDED && index < sizeof extended / sizeof *extended;
         index++)
        if (field(word, 1, 10, 0) == extended[index])
            return true;
    return (opcode >= 7 && opcode <= 15) || (opcode >= 20 && opcode <= 29) ||
           (word & 0xfc1ffeff) == MFLR;
}

struct conduct powerpc_conduct_at(const struct code_place *at)
{
    uint32_t word = word_near(at, 0), opcode = word >> 26;

    if (opcode == SC || word == TRAP_ALWAYS || opcode == 0)
        return opcode == SC ? SYSCALL : TRAP;
    if (opcode == LWZ && is_link_word(at, word, MTLR, 1))
        return USES(SLOT_LOAD_LAST);
    if (opcode == STW && is_link_word(at, word, MFLR, -1))
        return USES(SLOT_SAVE);
    return SAFE_IF(computes(word));
}

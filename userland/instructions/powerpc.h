/* The encodings of powerpc's branches. */
#ifndef INSTRUCTIONS_POWERPC_H
#define INSTRUCTIONS_POWERPC_H

#include "effect.h"

#define BC 16
#define B 18
#define BRANCH_TO_REGISTER 19 /* and a few others, such as isync */
#define ORIS 25u
#define EXTENDED 31
#define B_LINKS 0x1u
#define B_IS_ABSOLUTE 0x2u
#define B_OFFSET 0x03fffffcu
#define B_SIGN 0x02000000u
#define BC_OFFSET 0xfffcu
#define BC_ALWAYS 0x02800000u

static inline uint32_t word_near(const struct code_place *at, int offset)
{
    uint32_t word = bits_at(at, offset, 4);

    return at->target->big_endian ? __builtin_bswap32(word) : word;
}

#endif

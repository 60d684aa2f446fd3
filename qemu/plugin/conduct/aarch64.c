#include "../conduct.h"

#define LR 30

struct conduct aarch64_conduct_at(const struct code_place *at)
{
    uint32_t word = bits_at(at, 0, 4);
    bool is_load = word & 1u << 22, is_first = word % 32 == LR;

    if ((word & 0xffe0001f) == 0xd4000001) /* svc */
        return SYSCALL;
    if (word >> 24 == 0xd4 || word >> 16 == 0) /* hvc, smc, brk; udf */
        return TRAP;
    if ((word & 0xfe000000) == 0xa8000000 && (is_first || field(word, 10, 5, 0) == LR)) /* pairs */
        return USES(!is_load ? SLOT_SAVE : is_first ? SLOT_LOAD_FIRST : SLOT_LOAD_LAST);
    if ((word & 0xfe800000) == 0xf8000000 && is_first) /* ldr, str */
        return USES(is_load ? SLOT_LOAD_LAST : SLOT_SAVE);
    /* Data processing, less the group that authenticates pointers. */
    return SAFE_IF(field(word, 26, 3, 0) == 4 ||
                   (field(word, 25, 3, 0) == 5 && word >> 16 != 0xdac1));
}

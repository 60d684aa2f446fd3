/* A local function named as GCC names its clones, straight after one that never runs. */
#include "known.h"

#define PAIR(name, suffix)                                            \
    static void name(void) __asm__(#name suffix);                     \
    static __attribute__((used, no_reorder)) void before_##name(void) \
    {                                                                 \
    }                                                                 \
    static __attribute__((noipa, no_reorder)) void name(void)         \
    {                                                                 \
        BURN(100000);                                                 \
    }

PAIR(split, ".part.0")
PAIR(scalar, ".isra.0")
PAIR(constant, ".constprop.0")
PAIR(rare, ".cold")

long kbench_extra(long n)
{
    for (long round = 0; round < n; round++) {
        split();
        scalar();
        constant();
        rare();
    }
    return 0;
}

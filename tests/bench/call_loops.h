/* The calls whose cost is measured, in the kernel with our hook and in Linux with glibc's. */
#include "../guest/known.h"

enum call_pattern {
    ONE_CALLEE,
    MANY_CALLEES,
    LEAF_CALLEE
};

static KPROF_UNTRACED __attribute__((noipa)) void unhooked(void)
{
}

/* These have a stack frame with or without -pg. */
#define DEFINE(id)              \
    KEPT void callee_##id(void) \
    {                           \
        unhooked();             \
    }
#define NAME(id) callee_##id,
SIXTY_FOUR(DEFINE)

KEPT void leaf(void)
{
}

static void (*const callees[])(void) = {SIXTY_FOUR(NAME) leaf};

static KPROF_UNTRACED __attribute__((noipa)) void make_calls(enum call_pattern pattern, long calls)
{
    long first = pattern == LEAF_CALLEE ? 64 : 0, mask = pattern == MANY_CALLEES ? 63 : 0;

    for (long call = 0; call < calls; call++)
        callees[first + (call & mask)]();
}

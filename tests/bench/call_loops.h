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

/*
 * The same loop at eight places, each with a callee of its own for ONE_CALLEE. Whether an arc or a
 * PC gets its home slot depends on the link's layout, but one of eight will.
 */
#define CALL_SITES 8
#define DEFINE_LOOP(site)                                                                  \
    KEPT KPROF_UNTRACED void call_from_##site(enum call_pattern pattern, long calls)       \
    {                                                                                      \
        long first = pattern == LEAF_CALLEE ? 64 : pattern == ONE_CALLEE ? 7 * (site) : 0; \
        long mask = pattern == MANY_CALLEES ? 63 : 0;                                      \
                                                                                           \
        for (long call = 0; call < calls; call++)                                          \
            callees[first + (call & mask)]();                                              \
    }
#define LOOP_NAME(site) call_from_##site,
EIGHT(DEFINE_LOOP, 0)

static void (*const call_loops[CALL_SITES])(enum call_pattern, long) = {EIGHT(LOOP_NAME, 0)};

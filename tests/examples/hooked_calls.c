/* Two loops that differ only in the hooks of what they call, for the plugin to count. */
#include "kprof.h"

#define APART __attribute__((noinline))

void workload(void);

/* So that the callees have a stack frame either way. */
APART KPROF_UNTRACED void plain_leaf(void)
{
    __asm__ volatile("");
}

#define DEFINE_LOOP(name, hooks)                  \
    APART hooks void name##_callee(void)          \
    {                                             \
        plain_leaf();                             \
    }                                             \
    APART KPROF_UNTRACED void name##_loop(void)   \
    {                                             \
        for (long call = 0; call < CALLS; call++) \
            name##_callee();                      \
    }
#ifndef CALLS
#define CALLS 1
#endif
DEFINE_LOOP(plain, KPROF_UNTRACED)
DEFINE_LOOP(hooked, )

KPROF_UNTRACED void workload(void)
{
#ifdef STOPPED
    kprof_stop();
#else
    if (KPROF_WITH_TRACE)
        kprof_start(KPROF_TRACE | KPROF_OVERWRITE);
#endif
    plain_loop();
    hooked_loop();
    kprof_reset();
}

/* Offers the table 100 arcs and nothing else, n times each. */
#include <kprof/kprof.h>

#include "kernel.h"
#include "known.h"

#define DEFINE(id)              \
    KEPT void callee_##id(void) \
    {                           \
    }
#define NAME(id) callee_##id,
#define HUNDRED(M) \
    SIXTY_FOUR(M) EIGHT(M, 10) EIGHT(M, 11) EIGHT(M, 12) EIGHT(M, 13) M(140) M(141) M(142) M(143)

HUNDRED(DEFINE)

static void (*const callees[])(void) = {HUNDRED(NAME)};

long kbench_extra(long n)
{
    sleep_ms(1); /* the next tick is now far off; on powerpc it runs hooks even while masked */
    irq_disable();
    kprof_start(KPROF_ARCS);
    for (long round = 0; round < n; round++)
        for (size_t index = 0; index < LENGTH(callees); index++)
            callees[index]();
    kprof_stop();
    irq_enable();
    return LENGTH(callees);
}

/* `kbench extra 1` starts the hook, and 0 stops it, with no call between that and a mark. */
#include <kprof/kprof.h>

#include "kernel.h"

void hooks_are_on(void);
void hooks_are_off(void);

static volatile int marks;

__attribute__((noipa)) KPROF_UNTRACED void hooks_are_on(void)
{
    marks++;
}

__attribute__((noipa)) KPROF_UNTRACED void hooks_are_off(void)
{
    marks--;
}

long kbench_extra(long n)
{
    irq_disable();
    if (n) {
        kprof_start(KPROF_ARCS);
        hooks_are_on();
    } else {
        kprof_stop();
        hooks_are_off();
    }
    irq_enable();
    return 0;
}

/* Beyond the text that kprof_init is told of. */
#include "fullest.h"

KEPT void late(void)
{
    SPEND(4);
    __asm__ volatile("nop");
}

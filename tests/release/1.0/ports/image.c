/* A module, or a user's program. The build names its two functions. */
#include "fullest.h"

void OUTER(int calls);

static KEPT void INNER(void)
{
    SPEND(2);
    __asm__ volatile("nop");
}

KEPT void OUTER(int calls)
{
    while (calls--)
        INNER();
}

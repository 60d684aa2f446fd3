/* run_split spends its time 70:30. */
#include "known.h"

KEPT void seventy(void)
{
    BURN(7000);
}

KEPT void thirty(void)
{
    BURN(3000);
}

KEPT void run_split(long n)
{
    while (n-- > 0) {
        seventy();
        thirty();
    }
}

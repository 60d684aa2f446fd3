/* Prints the guest's own clock, which is the cycle counter. */
#include <stdio.h>

#include "system.h"

int main(void)
{
    iprintf("uptime %lu us\n", (unsigned long)(uptime_ns() / 1000));
    return 0;
}

#include <stdio.h>

#include "system.h"

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: modunload NAME, such as crc or primes\n", stderr);
        return 2;
    }
    return checked_syscall(SYS_MODUNLOAD, (uintptr_t)argv[1], 0, 0) == 0 ? 0
                                                                         : report_errno(argv[1]);
}

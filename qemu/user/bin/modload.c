#include <errno.h>
#include <stdio.h>

#include "system.h"

int main(int argc, char **argv)
{
    static const char *const places[] = {"", "/bin/"};
    char path[PATH_BYTES + 1];

    if (argc != 2) {
        fputs("usage: modload FILE, such as crc.ko or primes.ko\n", stderr);
        return 2;
    }
    for (int place = 0; place < 2; place++) {
        sniprintf(path, sizeof path, "%s%s", places[place], argv[1]);
        if (checked_syscall(SYS_MODLOAD, (uintptr_t)path, 0, 0) == 0)
            return 0;
        if (errno != ENOENT)
            break;
    }
    return report_errno(errno == EBUSY ? "unload the other module first" : argv[1]);
}

/* Runs a command as the unprivileged user. */
#include <stdio.h>
#include <unistd.h>

#include "system.h"

#define UNPRIVILEGED_UID 1000

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: su COMMAND [ARGUMENT...]\n", stderr);
        return 2;
    }
    if (setuid(UNPRIVILEGED_UID) == 0)
        execvp(argv[1], argv + 1);
    return report_errno(argv[1]);
}

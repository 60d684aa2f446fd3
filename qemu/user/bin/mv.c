#include <stdio.h>

#include "system.h"

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: mv FROM TO\n", stderr);
        return 2;
    }
    return rename(argv[1], argv[2]) == 0 ? 0 : report_errno(argv[1]);
}

/* ls [FOLDER] */
#include <stdio.h>
#include <string.h>

#include "system.h"

int main(int argc, char **argv)
{
    struct file_info info = {0};
    long next = 0;

    while ((next = checked_syscall(SYS_LIST, (uintptr_t)next, (uintptr_t)&info, 0)) > 0)
        if (argc > 1 ? strncmp(info.name, argv[1], strlen(argv[1])) == 0 : info.name[0] != '/')
            iprintf("%9lu %s\n", (unsigned long)info.size, info.name);
    return 0;
}

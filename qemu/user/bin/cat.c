#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "system.h"

static int copy(int fd, const char *name)
{
    char buffer[4096];
    long bytes = -1;

    while (fd >= 0 && (bytes = read(fd, buffer, sizeof buffer)) > 0)
        if (fwrite(buffer, 1, (size_t)bytes, stdout) != (size_t)bytes || fflush(stdout) != 0)
            return report_errno("standard output");
    return bytes < 0 ? report_errno(name) : close(fd);
}

int main(int argc, char **argv)
{
    int status = argc == 1 ? copy(STDIN_FILENO, "standard input") : 0;

    for (int index = 1; index < argc; index++)
        status |= copy(open(argv[index], O_RDONLY), argv[index]);
    return status;
}

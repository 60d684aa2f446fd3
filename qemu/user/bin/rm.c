#include <unistd.h>

#include "system.h"

int main(int argc, char **argv)
{
    int status = 0;

    for (int index = 1; index < argc; index++)
        if (unlink(argv[index]) != 0)
            status = report_errno(argv[index]);
    return status;
}

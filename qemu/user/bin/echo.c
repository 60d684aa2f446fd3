#include <stdio.h>

int main(int argc, char **argv)
{
    for (int index = 1; index < argc; index++)
        iprintf("%s%s", index > 1 ? " " : "", argv[index]);
    return putchar('\n') == EOF || fflush(stdout) != 0;
}

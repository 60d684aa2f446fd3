#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    char *end = NULL;
    double seconds = argc == 2 ? strtod(argv[1], &end) : -1;

    if (!(seconds >= 0 && seconds <= 3600) || end == argv[1] || *end) {
        fputs("usage: sleep SECONDS, up to 3600\n", stderr);
        return 2;
    }
    return usleep((useconds_t)(seconds * 1e6));
}

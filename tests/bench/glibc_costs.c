/* glibc_costs PATTERN CALLS ON: the same calls through glibc's mcount. */
#include <kprof/base.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

#include "call_loops.h"

void moncontrol(int on);

int main(int argc, char **argv)
{
    const struct itimerval no_samples = {{0, 0}, {0, 0}};

    if (argc != 4)
        return 2;
    if (argv[3][0] == '0')
        moncontrol(0);
    setitimer(ITIMER_PROF, &no_samples, NULL);
    call_loops[0]((enum call_pattern)(argv[1][0] - '0'), strtol(argv[2], NULL, 10));
    _exit(0);
}

#include "split.h"

long kbench_extra(long n)
{
    run_split(n);
    return 0;
}

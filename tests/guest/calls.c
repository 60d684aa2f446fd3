#include "calls.h"

long kbench_extra(long n)
{
    return run_calls(n);
}

#include "bad_frames.h"

long kbench_extra(long n)
{
    with_bad_frames();
    return n;
}

/* Random delays for a timer that is set anew at each interrupt. */
#include "jitter.h"
#include "../../include/kprof/clock.h"

KPROF_UNTRACED kprof_u32 kprof_jitter(kprof_u32 period)
{
    kprof_note_independent_clock();
    return kprof_random_period(period);
}

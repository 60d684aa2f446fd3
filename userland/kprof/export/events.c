/* What the formats that hold a trace's events have in common. */
#include "format.h"

const char *lack_of_events(const struct analysis *analysis)
{
    if (!analysis->account)
        return "this format needs a trace, as from `kgmon -t`";
    if (analysis->shown->measure->source != MEASURE_RUNNING)
        return "this format holds the calls themselves, not a measure; leave --measure out";
    if (!amount_per_second(analysis->shown->measure))
        return "the cycle rate is unknown; set cycles_hz in the kernel's kprof_config";
    return NULL;
}

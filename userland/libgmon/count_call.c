/* What the hook calls. Like the table code, it must be compiled to use no FP or vector register. */
#include "monitor.h"

struct monitor kprof_monitor;

KPROF_INLINE int is_profiled(uintptr_t return_address)
{
    return return_address > kprof_monitor.low && return_address <= kprof_monitor.high;
}

KPROF_UNTRACED void kprof_arc_miss(uintfptr_t site, uintfptr_t callee, struct kprof_arc *table)
{
    if (!is_profiled(site) || !is_profiled(callee))
        kprof_count_add(&kprof_monitor.outside_calls, 1);
    else if (!kprof_arc_table_count(table, site, callee))
        kprof_count_add(&kprof_monitor.dropped_calls, 1);
}

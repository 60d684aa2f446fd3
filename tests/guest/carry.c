/* Sets a count just below each multiple of 2^31 up to n, and lets the hook carry it over. */
#include "../../kern/counts/counts.h"
#include "kernel.h"
#include "known.h"

KEPT void counted(void)
{
}

KEPT void call_often(volatile long calls) /* not unrolled, so there is one call site */
{
    while (calls-- > 0)
        counted();
}

static void raise_count(void *context, struct kprof_entry *entry, const struct kprof_live *live)
{
    (void)context;
    if (live->pc - (uintptr_t)counted < 16)
        kprof_count_add_wide(live->count, 0x80000000u - 10 - entry->count % 0x80000000u);
}

long kbench_extra(long n)
{
    call_often(1);
    while (n-- > 0) {
        kprof_arcs_walk(kprof_core.arena, 0, raise_count, NULL);
        call_often(25);
    }
    return 0;
}

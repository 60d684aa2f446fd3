/* Returns the instructions that ROUNDS calls or samples take, by the cycle counter under icount. */
#include <kprof/kprof.h>

#include "call_loops.h"
#include "kernel.h"

#define ROUNDS 6400
#define NO_SAMPLES 3
#define SAMPLES 4
#define DISTINCT_PCS 3200

static KPROF_UNTRACED __attribute__((noipa)) void ignore_sample(const struct kprof_tick *tick)
{
    (void)tick;
}

static KPROF_UNTRACED __attribute__((noipa)) void
take_samples(void (*take)(const struct kprof_tick *), long count)
{
    struct kprof_tick tick = {0};

    for (long sample = 0; sample < count; sample++) {
        tick.pc = (uintptr_t)text_start + (uintptr_t)sample % DISTINCT_PCS * 4;
        take(&tick);
    }
}

/* The least of several tries is one that met no profiling interrupt and no hash collision. */
static uint64_t least_cycles(long what, long count)
{
    uint64_t least = UINT64_MAX;

    for (int attempt = 0; attempt < CALL_SITES; attempt++) {
        uint64_t start = cycles(), spent;

        if (what >= NO_SAMPLES)
            take_samples(what == SAMPLES ? kprof_sample : ignore_sample, count);
        else
            call_loops[attempt]((enum call_pattern)what, count);
        spent = cycles() - start;
        least = MIN(least, spent);
    }
    return least;
}

long kbench_extra(long what)
{
    uint64_t spent;

    irq_disable();
    least_cycles(what, 64); /* an arc's first call claims its slot */
    spent = least_cycles(what, 2L * ROUNDS) - least_cycles(what, ROUNDS);
    irq_enable();
    return (long)(spent * 1000000000 / cycles_hz);
}

/* What a profile from `kprof record` is, and what the plugin could not follow. */
#include <inttypes.h>

#include "analyse.h"

void describe_emulation(struct analysis *analysis)
{
    const struct run *run = &analysis->profile->run;

    CAVEAT(analysis, "These are instructions, not time: each counts as one however long it takes, "
                     "and a halted CPU counts nothing.");
    if (run->flags & KPROF_RUN_FLAT)
        CAVEAT(analysis, "With --flat, no calls were followed, and [outside] includes user mode.");
    if (run->returns)
        CAVEAT(analysis, "%" PRIu64 " of %" PRIu64 " returns matched no call%s.",
               run->unmatched_returns, run->returns,
               run->unmatched_returns ? "; a new thread may begin with such a return" : "");
    if (run->guessed_threads)
        NOTE(analysis,
             "%" PRIu64 " times a trap returned to an instruction at which several threads were "
             "waiting. Until its next return, that thread may have another's callers.",
             run->guessed_threads);
    if (run->flags & KPROF_RUN_OTHER_CODE)
        NOTE(analysis, "Code that is not in the ELF file ran at the kernel's addresses, and counts "
                       "as [outside]; is the file of another build?");
    if (run->flags & KPROF_RUN_MANY_STACKS)
        NOTE(analysis,
             "The run had more stacks than kprof record keeps, so the later ones are cut. "
             "Self counts and calls are whole; --from and --until narrow the run.");
    if (run->flags & KPROF_RUN_FILLED_UP)
        NOTE(analysis,
             "Lost: the rest of the run: the plugin's tables were full, and it ended QEMU.");
}

/* Notes on what a trace or a timed profile gets wrong when the kernel does not report its traps. */
#include <inttypes.h>

#include "../model/entrances.h"
#include "../trace/account.h"
#include "analyse.h"

#define DEEP 8 /* open calls of one function */

static void note_unexplained(struct analysis *analysis, const struct replay_totals *totals)
{
    if (totals->unexplained.count)
        NOTE(
            analysis,
            "The call graph is wrong in at least %" PRIu64 " place%s: %s is shown calling %s, "
            "which its code cannot do. A trap, a thread switch or a longjmp came between; see that "
            "the kernel calls kprof_trap_enter and kprof_thread_switch.",
            totals->unexplained.count, totals->unexplained.count == 1 ? "" : "s",
            analysis->functions.items[totals->unexplained.caller].label,
            analysis->functions.items[totals->unexplained.callee].label);
}

static void note_false_recursion(struct analysis *analysis)
{
    const struct account *account = analysis->account;

    EACH (sums, account->functions) {
        uint32_t index = (uint32_t)(sums - account->functions.items);
        const struct watch *watch = watch_of(&account->timeline->sites, index);

        if (watch && watch->entrance.is_hidden && sums->recursive_calls >= DEEP &&
            sums->partial_calls >= DEEP) {
            NOTE(analysis,
                 "%s is entered again and again without returning, and no traced code calls it by "
                 "name. If traps or new threads begin there, its recursion is false; call "
                 "kprof_trap_enter, kprof_trap_leave and kprof_thread_switch.",
                 analysis->functions.items[index].label);
            return;
        }
    }
}

static void note_for_trace(struct analysis *analysis)
{
    const struct timeline *timeline = analysis->account->timeline;
    const struct entrances *entrances = timeline->sites.entrances;

    if (!timeline->totals.announced_traps && entrances->has_hooks && !entrances->has_trap_calls)
        NOTE(analysis,
             "The kernel never calls kprof_trap_enter, so the time of any interrupt%s is in the "
             "figures of the function that it interrupted.",
             timeline->totals.repairs[REPAIR_IMPLIED_TRAP] ? " that is not shown as one" : "");
    note_unexplained(analysis, &timeline->totals);
    note_false_recursion(analysis);
}

static void note_for_timing(struct analysis *analysis)
{
    struct entrances *entrances = entrances_open(analysis);
    const struct function *handler = NULL;

    EACH (function, analysis->functions) {
        struct entrance entrance = !handler && (function->self || function->calls)
                                       ? entrance_of(entrances, function)
                                       : (struct entrance){0};

        if (entrance.kind && !entrance.has_other_callers)
            handler = function;
    }
    analysis->has_unannounced_handler = handler && entrances->vectors.count;
    if (handler)
        NOTE(analysis,
             "No call of kprof_trap_enter is in the code that leads to the handler %s. Without "
             "one, the code that it interrupts loses time to %s.",
             handler->label,
             entrances->vectors.count ? "[outside] or to its stub" : "the entry stub");
    else if (entrances->has_hooks && !entrances->has_trap_calls)
        NOTE(analysis, "The kernel never calls kprof_trap_enter, so any interrupt adds its time to "
                       "the function that it interrupted, or takes some of that function's.");
    entrances_close(entrances);
}

void note_missing_trap_calls(struct analysis *analysis)
{
    const struct measure *time = time_measure(analysis->profile);

    if (analysis->account)
        note_for_trace(analysis);
    if (analysis->shown->measure == time && !time->is_sampled && analysis->shown->unfiltered)
        note_for_timing(analysis);
}

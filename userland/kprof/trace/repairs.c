/* Says what was wrong with a trace, and what was done about it. */
#include <inttypes.h>

#include "account.h"

const char *const repair_names[REPAIRS] = {
    [REPAIR_NO_ENTRY] = "no_entry",
    [REPAIR_NO_EXIT] = "no_exit",
    [REPAIR_ABANDONED] = "abandoned",
    [REPAIR_TAIL_CALL] = "tail_calls",
    [REPAIR_STRAY_EXIT] = "stray_exits",
    [REPAIR_TOO_DEEP] = "too_deep",
    [REPAIR_OUT_OF_ORDER] = "out_of_order",
    [REPAIR_LOST_EVENTS] = "lost_events",
    [REPAIR_MISSING_RECORD] = "missing_records",
    [REPAIR_MALFORMED_RECORD] = "malformed_records",
    [REPAIR_MISSING_SWITCH] = "missing_switches",
    [REPAIR_UNSEEN_THREAD] = "unseen_threads",
    [REPAIR_PAUSE] = "pauses",
    [REPAIR_IMPLIED_TRAP] = "implied_traps",
    [REPAIR_DOOMED_TRAP] = "traps_without_return",
    [REPAIR_NEW_THREAD] = "new_threads",
    [REPAIR_JUMP] = "jumped_out",
};

/* A noun, and what follows it in both numbers. */
static const char *const explanations[REPAIRS][2] = {
    [REPAIR_NO_ENTRY] = {"call", "with no entry, counted from the thread's first event"},
    [REPAIR_NO_EXIT] = {"call", "still open where the trace stops, counted up to there"},
    [REPAIR_ABANDONED] = {"call",
                          "left by a longjmp or a tail call, ended at the last event inside"},
    [REPAIR_TAIL_CALL] = {"call", "ending in a jump to another function, ended at that jump"},
    [REPAIR_STRAY_EXIT] = {"exit",
                           "of no open call, ignored; does a filter cut through a function?"},
    [REPAIR_TOO_DEEP] = {"stack", "too deep to follow, closed and begun anew"},
    [REPAIR_OUT_OF_ORDER] =
        {"event", "stamped before the one ahead, as by an interrupted hook, moved up to it"},
    [REPAIR_LOST_EVENTS] = {"event",
                            "missing; the stack was begun anew, and the gap is no one's time"},
    [REPAIR_MISSING_RECORD] =
        {"gap", "where records are missing; the stack was begun anew, and a gap is no one's time"},
    [REPAIR_MALFORMED_RECORD] = {"record", "with malformed events, used up to the first of them"},
    [REPAIR_MISSING_SWITCH] = {"change", "of thread with no switch; the stack was begun anew"},
    [REPAIR_UNSEEN_THREAD] =
        {"wait",
         "not counted as blocked: the thread may have run on a CPU whose events are missing"},
    [REPAIR_PAUSE] = {"pause",
                      "in profiling; all stacks were closed, and a pause is no one's time"},
    [REPAIR_IMPLIED_TRAP] = {"trap", "with no kprof_trap_enter, known by the entry of a handler"},
    [REPAIR_DOOMED_TRAP] = {"trap", "whose handler never returned, ended at the last event inside"},
    [REPAIR_NEW_THREAD] = {"thread",
                           "begun under calls that cannot have started it; those were closed"},
    [REPAIR_JUMP] = {"call",
                     "left without an exit, as by a longjmp, ended at the next call of a caller"},
};

void note_repairs(struct analysis *analysis)
{
    const uint64_t *counts = analysis->account->timeline->totals.repairs;

    for (enum repair repair = 0; repair < REPAIRS; repair++)
        if (counts[repair])
            NOTE(analysis, "Repaired: %" PRIu64 " %s%s %s%s", counts[repair],
                 explanations[repair][0], counts[repair] == 1 ? "" : "s", explanations[repair][1],
                 repair == REPAIR_STRAY_EXIT ? "" : ".");
}

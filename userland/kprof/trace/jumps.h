/*
 * A longjmp leaves calls without their exits. The first survey finds the calls that never return.
 * Later replays close them at the first entry that they cannot have made, and one below them can.
 */
#ifndef JUMPS_H
#define JUMPS_H

#include "timeline.h"

/* In the first survey: for a call that an exit has skipped, and for a stack that is about to end.
 */
void note_skipped_call(struct timeline *timeline, const struct call *call);
void note_open_calls(struct timeline *timeline, const struct thread *thread);

/* After the first survey. Returns whether what it learnt calls for another. */
bool settle_jumps(struct timeline *timeline);

/* The number of the next event that enters a call which never returns, or UINT64_MAX. */
static inline uint64_t next_dead_end(const struct timeline *timeline)
{
    return timeline->are_doubts_settled && timeline->dead_ends_met < timeline->dead_ends.count
               ? timeline->dead_ends.items[timeline->dead_ends_met]
               : UINT64_MAX;
}

/* The open call that enters `function`. It is the innermost, unless the code shows a jump. */
const struct call *running_call(struct timeline *timeline, const struct thread *thread,
                                uint32_t function);

#endif

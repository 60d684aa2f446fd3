/* Timing and traces: what becomes of each entry, exit, trap and switch. */
#ifndef KPROF_EVENTS_LAYER_H
#define KPROF_EVENTS_LAYER_H

#include "timeline.h"

/* events.c. Anywhere. As kprof_hook_event, for either kind of hook. */
void kprof_record_call(uintfptr_t site, uintfptr_t pc, enum kprof_hook_kind kind);

#if KPROF_INSTRUMENTS_IN_ASM
/* instrument.c. Anywhere. What those hooks leave after their quick path; `caller` is the hook's. */
void kprof_enter_slowly(void *function, void *site, uintfptr_t caller);
void kprof_exit_slowly(void *function);
#endif

/* instrument.c. Calls the two C hooks, and does nothing else. */
void kprof_c_hooks_only(void);

#if KPROF_WITH_TIMING
/* timing.c. Anywhere. The first is for a hook, and the second for the port's calls. */
void kprof_time_call(uintfptr_t site, uintfptr_t pc, enum kprof_hook_kind kind);
void kprof_time_until_now(int usermode, uintfptr_t pc);
#else
KPROF_INLINE void kprof_time_call(KPROF_UNUSED uintfptr_t site, KPROF_UNUSED uintfptr_t pc,
                                  KPROF_UNUSED enum kprof_hook_kind kind)
{
}

KPROF_INLINE void kprof_time_until_now(KPROF_UNUSED int usermode, KPROF_UNUSED uintfptr_t pc)
{
}
#endif

#if KPROF_WITH_TRACE
/* trace.c. The first may be called anywhere, and the others under the lock. */
void kprof_trace_call(uintfptr_t pc, int is_exit);
void kprof_trace_reset(struct kprof_arena *arena, int is_quiet);
void kprof_trace_tally(struct kprof_arena *arena, struct kprof_status *status);

/* trace.c. Thread. Gives a label a number of its own choosing, for good. */
int kprof_keep_label(kprof_u32 number, const char *name);
#else
KPROF_INLINE void kprof_trace_call(KPROF_UNUSED uintfptr_t pc, KPROF_UNUSED int is_exit)
{
}

KPROF_INLINE void kprof_trace_reset(KPROF_UNUSED struct kprof_arena *arena,
                                    KPROF_UNUSED int is_quiet)
{
}

KPROF_INLINE void kprof_trace_tally(KPROF_UNUSED struct kprof_arena *arena,
                                    KPROF_UNUSED struct kprof_status *status)
{
}
#endif

#endif

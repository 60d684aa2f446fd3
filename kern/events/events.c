/* Sends what the hooks and the port report to timing, to the trace, or to offcpu. */
#include "events.h"
#include "../measures/measures.h"
#include "ring.h"

#if KPROF_HAS_EVENTS

/* How far below the prober's frame the hooks of a callback can be. */
#define PROBE_STACK_BYTES 2048

KPROF_UNTRACED __attribute__((__used__)) void kprof_hook_event(uintfptr_t site, uintfptr_t pc)
{
    kprof_record_call(site, pc, KPROF_HOOK_ASM);
}

KPROF_UNTRACED void kprof_record_call(uintfptr_t site, uintfptr_t pc, enum kprof_hook_kind kind)
{
    unsigned mode = KPROF_ACQUIRE(&kprof_events.mode);

    if (mode & KPROF_TIMING)
        kprof_time_call(site, pc, kind);
    else if (mode & KPROF_TRACE)
        kprof_trace_call(pc, site == 0);
    else if (mode & KPROF_PROBING &&
             KPROF_PEEK(&kprof_events.probe_place) - (uintfptr_t)__builtin_frame_address(0) <
                 PROBE_STACK_BYTES)
        KPROF_POKE(&kprof_events.probed[site == 0], 1);
}

/*
 * At a trap or a switch. Timing ends the interval and bills it to pc. A trace records `code`, an
 * event code of ring_layout.h; if that is 0, only pending changes, such as a new thread.
 */
static KPROF_UNTRACED void record_boundary(int usermode, uintfptr_t pc, kprof_u32 code)
{
    unsigned mode = KPROF_ACQUIRE(&kprof_events.mode);

    if (mode & KPROF_TIMING)
        kprof_time_until_now(usermode, pc);
    else if (mode & KPROF_TRACE)
        kprof_ring_put(code != 0, kprof_ring_origin(kprof_core.arena) + code, 0);
}

#define CALLER (KPROF_CODE_ADDRESS(__builtin_return_address(0)) - 1)

KPROF_INLINE void record_switch(unsigned thread, uintfptr_t caller)
{
    struct kprof_arena *arena = KPROF_ACQUIRE(&kprof_core.arena);
    struct kprof_timeline *timeline =
        arena && arena->timelines.count ? kprof_this_timeline(arena) : 0;

    if (timeline) {
        KPROF_POKE(&timeline->thread, thread);
        record_boundary(0, caller, 0);
    }
}

KPROF_UNTRACED void kprof_trap_enter(enum kprof_trap_kind kind, unsigned number, int usermode,
                                     uintfptr_t pc)
{
    if (number > KPROF_SMALL_MAX / 4)
        number = KPROF_SMALL_MAX / 4;
    if ((unsigned)kind > KPROF_INTERRUPT)
        kind = KPROF_TRAP;
    record_boundary(usermode, pc, KPROF_CODE(KPROF_CODE_TRAP, number * 4 + kind));
}

KPROF_UNTRACED void kprof_trap_leave(void)
{
    record_boundary(0, CALLER, KPROF_CODE(KPROF_CODE_TRAP, KPROF_TRAP_LEAVE));
}

#else
#define record_switch(thread, caller) ((void)0)
#endif

#if KPROF_HAS_EVENTS || KPROF_WITH_MEASURES
KPROF_UNTRACED KPROF_NOINLINE void(kprof_thread_switch)(unsigned thread)
{
#if KPROF_WITH_MEASURES
    if (kprof_measure_is_on(KPROF_READY(OFFCPU))) {
        struct kprof_call call;

        KPROF_NOTE_CALL(&call);
        kprof_waits_switch(&call, thread);
    }
#endif
    record_switch(thread, CALLER);
}
#endif

#if KPROF_WITH_TRACE || KPROF_WITH_MEASURES
KPROF_UNTRACED void kprof_thread_exit(void)
{
#if KPROF_WITH_MEASURES
    kprof_waits_exit();
#endif
#if KPROF_WITH_TRACE
    if (KPROF_ACQUIRE(&kprof_events.mode) & KPROF_TRACE)
        kprof_ring_put(1,
                       kprof_ring_origin(kprof_core.arena) +
                           KPROF_CODE(KPROF_CODE_TRAP, KPROF_TRAP_THREAD_END),
                       0);
#endif
}
#endif

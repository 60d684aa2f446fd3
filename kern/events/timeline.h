/* What timing and traces share: the mode, and each CPU's timeline. */
#ifndef KPROF_TIMELINE_H
#define KPROF_TIMELINE_H

#include "../arena/ring_layout.h"
#include "../clock/cycles.h"

/* Modes of kprof_events alone, for while a start is being prepared. */
#define KPROF_PROBING 0x100u
#define KPROF_CALIBRATING 0x200u
#define KPROF_PROBE_BYTES 32 /* the hooks of a function being calibrated lie within these */

/* The assembly hooks and the C hooks differ in cost. */
enum kprof_hook_kind {
    KPROF_HOOK_ASM,
    KPROF_HOOK_C,
    KPROF_HOOK_KINDS
};

/* Zeroed means off. Owners are as in arena.h. */
struct kprof_events {
    kprof_u32 mode;         /* [C] what the hooks record just now */
    kprof_u32 start;        /* [C] counts the starts of a trace */
    kprof_u32 stops;        /* [A] odd while some ring is full, and all have stopped */
    kprof_u32 filter_count; /* [C] */
    struct kprof_filter {
        uintfptr_t start, bytes;  /* of return addresses */
    } filters[KPROF_FILTERS_MAX]; /* [C] */

    /* [C] By kind, then for an interval that ends at an entry and for one that ends at an exit. */
    kprof_u32 overheads[KPROF_HOOK_KINDS][2];

    uintfptr_t probe_place; /* [C] the prober's stack frame, or the function being calibrated */
    kprof_u32 probed[2];    /* [A] entries and exits, or the last such intervals */

    void (*empty_function)(void); /* [I] */
};
extern struct kprof_events kprof_events;

/* Under the lock. `stops` always changes, so a hook that saw a full ring earlier cannot stop them.
 */
KPROF_INLINE void kprof_resume_rings(void)
{
    KPROF_PUBLISH(&kprof_events.stops, (KPROF_PEEK(&kprof_events.stops) | 1) + 1);
}

/* Null on a CPU whose number is out of range. The thread may move on at any time. */
KPROF_INLINE struct kprof_timeline *kprof_this_timeline(struct kprof_arena *arena)
{
#ifdef KPROF_CPU_SLOT
    (void)arena;
    return (struct kprof_timeline *)(void *)((char *)kprof_slot_table() - KPROF_TIMELINE_BELOW);
#else
    unsigned cpu = arena->cpus.count > 1 && kprof_core.current_cpu ? kprof_core.current_cpu() : 0;

    return cpu < arena->cpus.count ? kprof_timeline_at(arena, cpu) : 0;
#endif
}

/* Under the lock; or anywhere, to shut the gate. */
void kprof_events_set_gate(unsigned mode);

#if KPROF_HAS_EVENTS
void kprof_events_init(struct kprof_arena *arena, const struct kprof_config *config);
#else
KPROF_INLINE void kprof_events_init(KPROF_UNUSED struct kprof_arena *arena,
                                    KPROF_UNUSED const struct kprof_config *config)
{
}
#endif

#endif

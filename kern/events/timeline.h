/* What timing and traces share: the mode, and each CPU's timeline. */
#ifndef KPROF_TIMELINE_H
#define KPROF_TIMELINE_H

#include "../arena/ring_layout.h"
#include "../clock/cycles.h"

/* Modes of kprof_events alone, for while a start is being prepared. */
#define KPROF_PROBING 0x100u
#define KPROF_CALIBRATING 0x200u
#define KPROF_PROBE_BYTES 32 /* the hooks of a function being calibrated lie within these */

/* The assembly hooks, the C hooks and the port's calls differ in cost. */
enum kprof_hook_kind {
    KPROF_HOOK_ASM,
    KPROF_HOOK_C,
    KPROF_HOOK_PORT,
    KPROF_HOOK_KINDS
};

#define KPROF_DRAINS (KPROF_WITH_STREAM && KPROF_WITH_TRACE)
#define KPROF_TIMES_IN_ASM (KPROF_HAS_ASM_HOOKS && KPROF_WITH_TIMING)

/* Zeroed means off. Owners are as in arena.h. */
struct kprof_events {
    /* [C] By kind, then for an interval that ends at an entry and for one that ends at an exit. */
    kprof_u32 overheads[KPROF_HOOK_KINDS][2];
#if KPROF_TIMES_IN_ASM
    kprof_u32 quick_cycles;   /* [C] the assembly bills shorter intervals; 0 while it may not */
    kprof_u32 sample_mask;    /* [I] the slots less one */
    uintfptr_t sample_origin; /* [I] the arena's plus one, since a hook has return addresses */
#endif

    kprof_u32 mode;         /* [C] what the hooks record just now */
    kprof_u32 start;        /* [C] counts the starts of a trace */
    kprof_u32 stops;        /* [A] odd while some ring is full, and all have stopped */
    kprof_u32 filter_count; /* [C] */
    struct kprof_filter {
        uintfptr_t start, bytes;  /* of return addresses */
    } filters[KPROF_FILTERS_MAX]; /* [C] */

    uintfptr_t probe_place; /* [C] the prober's stack frame, or the function being calibrated */
    /*
     * [A] For entries, then exits. While probing, whether such a hook ran; while calibrating, the
     * length of the last interval that one ended.
     */
    kprof_u32 probed[2];

    void (*empty_function)(void); /* [I] */
    int has_hooks;                /* [C] or else a trace has no calls */
#if KPROF_DRAINS
    struct kprof_drain *drains; /* [I] one for each ring */
#endif
};
extern struct kprof_events kprof_events __attribute__((__visibility__("hidden")));

/*
 * Under the lock. Lets full rings record again. `stops` changes even if it was even, so that a hook
 * which found a ring full earlier cannot stop the rings now.
 */
KPROF_INLINE void kprof_resume_rings(void)
{
    KPROF_PUBLISH(&kprof_events.stops, (KPROF_PEEK(&kprof_events.stops) | 1) + 1);
}

/* Whether a stream makes room in the rings. A flight recorder is left alone until a reset. */
KPROF_INLINE int kprof_rings_drain(const struct kprof_arena *arena)
{
    return KPROF_DRAINS && !(KPROF_PEEK(&arena->modes_run) & KPROF_OVERWRITE);
}

KPROF_INLINE struct kprof_drain *kprof_drain_of(KPROF_UNUSED const struct kprof_timeline *timeline)
{
#if KPROF_DRAINS
    return &kprof_events.drains[timeline->cpu];
#else
    return 0;
#endif
}

KPROF_INLINE struct kprof_timeline *kprof_timeline_below(struct kprof_arc *table)
{
    return (struct kprof_timeline *)(void *)((char *)table - KPROF_TIMELINE_BELOW);
}

/* Only for a gate that opens a quick path. */
#define kprof_hook_timeline() kprof_timeline_below(kprof_hook_table())

/*
 * The address of the arc table after the timeline, plus the epoch (the high half of the time). A
 * quick path computes this and compares it with the timeline's `key`. They differ if the thread has
 * changed CPU, or if the ring must first record a new epoch or start; ring.c then takes over.
 */
KPROF_INLINE kprof_u32 kprof_timeline_key(const struct kprof_timeline *timeline, kprof_u32 epoch)
{
    return (kprof_u32)(uintfptr_t)timeline + KPROF_TIMELINE_BELOW + epoch;
}

/* Null on a CPU whose number is out of range. The thread may move on at any time. */
KPROF_INLINE struct kprof_timeline *kprof_this_timeline(struct kprof_arena *arena)
{
#if KPROF_HAS_CPU_SLOT && KPROF_WITH_ARCS
    (void)arena;
    return kprof_timeline_below(kprof_hook_table());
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

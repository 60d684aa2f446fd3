/* Sets the timelines up, and tells the hooks what to record. */
#include "timeline.h"

#if KPROF_HAS_EVENTS

struct kprof_events kprof_events;

void kprof_events_init(struct kprof_arena *arena, const struct kprof_config *config)
{
    kprof_events.empty_function = config->empty_function;
    for (unsigned cpu = 0; cpu < arena->timelines.count; cpu++) {
        struct kprof_timeline *timeline = kprof_timeline_at(arena, cpu);

        timeline->cpu = cpu;
        timeline->head = kprof_first_head(arena);
        timeline->tag = kprof_first_tag(arena);
    }
}

/* The assembly needs the CPU's own counter, and its ring just below its arc table. */
KPROF_INLINE uintfptr_t trace_gate(const struct kprof_arena *arena)
{
    if (kprof_cycle_source.read || arena->timelines.count != arena->arc_tables.count ||
        kprof_events.filter_count > 1 || KPROF_PEEK(&kprof_events.stops) % 2 ||
        !KPROF_ARCH_RUNS_ASM_TRACE)
        return KPROF_GATE_SLOW;
    return kprof_events.filter_count ? KPROF_GATE_FILTER : KPROF_GATE_TRACE;
}

/* What happened while recording was off must not pass for one long interval. */
KPROF_INLINE void restart_timelines(struct kprof_arena *arena)
{
    KPROF_POKE(&kprof_events.start, kprof_events.start + 1);
    if (arena->mode & KPROF_OVERWRITE)
        kprof_resume_rings();
    for (unsigned cpu = 0; cpu < arena->timelines.count; cpu++) {
        struct kprof_timeline *timeline = kprof_timeline_at(arena, cpu);

        KPROF_POKE(&timeline->is_timing, 0);
        KPROF_POKE(&timeline->key, (kprof_u32)(uintfptr_t)timeline + KPROF_TIMELINE_BELOW - 1);
    }
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

KPROF_UNTRACED void kprof_events_set_gate(unsigned mode)
{
    uintfptr_t gate = mode & KPROF_ARCS ? KPROF_GATE_ARCS : KPROF_GATE_OFF;
    unsigned changed = mode ^ KPROF_PEEK(&kprof_events.mode);

    if (mode & KPROF_NEEDS_EXITS &&
        changed & (KPROF_NEEDS_EXITS | KPROF_CALIBRATING | KPROF_OVERWRITE))
        restart_timelines(kprof_core.arena);
    if (mode & KPROF_TRACE)
        gate = trace_gate(kprof_core.arena);
    else if (mode & (KPROF_TIMING | KPROF_PROBING))
        gate |= KPROF_GATE_SLOW;
    KPROF_PUBLISH(&kprof_events.mode, mode);
    KPROF_PUBLISH(&kprof_hook.gate, gate);
}

#endif

/* Sets the timelines up, and tells the hooks what to record. */
#include "timeline.h"
#include "../arena/series.h"

#if KPROF_HAS_EVENTS

__attribute__((__used__)) struct kprof_events kprof_events;

KPROF_INLINE void show_samples_to_hooks(KPROF_UNUSED struct kprof_arena *arena)
{
#if KPROF_TIMES_IN_ASM
    kprof_events.sample_mask = arena->sample_slots - 1;
    kprof_events.sample_origin = (uintfptr_t)arena->sample_origin + 1;
    for (unsigned cpu = 0; cpu < arena->arc_tables.count; cpu++) {
        struct kprof_arc_table *table = kprof_arc_table_at(arena, cpu);

        table->to_samples = (uintfptr_t)kprof_cpu_at(arena, cpu)->samples - (uintfptr_t)table->arcs;
    }
#endif
}

KPROF_INLINE void find_drains(KPROF_UNUSED struct kprof_arena *arena)
{
#if KPROF_DRAINS
    struct kprof_series series;

    kprof_find_series(arena, KPROF_SERIES_DRAINS, 0, &series);
    kprof_events.drains = series.tables ? (void *)series.notes : 0;
#endif
}

void kprof_events_init(struct kprof_arena *arena, const struct kprof_config *config)
{
    kprof_events.empty_function = config->empty_function;
    for (unsigned cpu = 0; cpu < arena->timelines.count; cpu++) {
        struct kprof_timeline *timeline = kprof_timeline_at(arena, cpu);

        timeline->cpu = cpu;
        timeline->head = kprof_first_head(arena);
        timeline->tag = kprof_first_tag(arena);
    }
    show_samples_to_hooks(arena);
    find_drains(arena);
}

/* Whether the hooks' quick paths can run. They expect each timeline just below an arc table. */
KPROF_INLINE int has_quick_paths(const struct kprof_arena *arena)
{
    return arena->timelines.count == arena->arc_tables.count && KPROF_ARCH_RUNS_QUICK_PATHS;
}

KPROF_INLINE uintfptr_t trace_gate(const struct kprof_arena *arena)
{
    if (!kprof_events.has_hooks)
        return KPROF_GATE_OFF;
    if (!has_quick_paths(arena) || KPROF_PEEK(&kprof_events.stops) % 2 || kprof_rings_drain(arena))
        return KPROF_GATE_SLOW;
    if (kprof_cycle_source.read)
        return kprof_events.filter_count ? KPROF_GATE_SLOW : KPROF_GATE_PORT_TRACE;
    if (kprof_events.filter_count > 1)
        return KPROF_GATE_SLOW;
    return kprof_events.filter_count ? KPROF_GATE_FILTER : KPROF_GATE_TRACE;
}

/*
 * The gate for timing. An assembly hook that has passed the gate does not read the mode again, as C
 * does. So `quick_cycles` is zeroed to stop it billing when timing is off or being calibrated.
 */
KPROF_INLINE uintfptr_t prepare_timing_gate(KPROF_UNUSED unsigned mode)
{
#if KPROF_TIMES_IN_ASM
    KPROF_POKE(&kprof_events.quick_cycles,
               (mode & (KPROF_TIMING | KPROF_CALIBRATING)) == KPROF_TIMING ? KPROF_COUNT_STEP_MAX
                                                                           : 0);
    if (mode & KPROF_TIMING && has_quick_paths(kprof_core.arena) && !kprof_cycle_source.read)
        return KPROF_GATE_SLOW | KPROF_GATE_TIMING_BIT;
#endif
    return mode & (KPROF_TIMING | KPROF_PROBING) ? KPROF_GATE_SLOW : KPROF_GATE_OFF;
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
        KPROF_POKE(&timeline->key, kprof_timeline_key(timeline, ~0u));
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
    gate |= prepare_timing_gate(mode);
    if (mode & KPROF_TRACE)
        gate = trace_gate(kprof_core.arena);
    KPROF_PUBLISH(&kprof_events.mode, mode);
    if (KPROF_WITH_ARCS)
        KPROF_PUBLISH(&kprof_hook.gate, gate);
}

#endif

/* A gate is the word that a hook or a sample reads first, to learn whether to record. */
#include "../events/timeline.h"
#include "../measures/measures.h"
#include "control.h"

static KPROF_UNTRACED void set_gates(unsigned mode)
{
    kprof_duration_update(kprof_core.arena, mode);
    if (KPROF_WITH_STACKS || KPROF_HAS_COUNTER)
        KPROF_POKE(&kprof_core.samples_do_more,
                   mode & KPROF_STACKS || kprof_cycles_need_watching());
    KPROF_PUBLISH(&kprof_core.sampling, mode & KPROF_SAMPLES ? kprof_core.arena : 0);
    if (KPROF_HAS_EVENTS)
        kprof_events_set_gate(mode);
    else if (KPROF_WITH_ARCS)
        KPROF_PUBLISH(&kprof_hook.gate, mode & KPROF_ARCS ? KPROF_GATE_ARCS : KPROF_GATE_OFF);
    kprof_measures_set_gates(mode);
    kprof_mark_change();
    KPROF_FENCE();
}

/*
 * The part of a mode that may run after kprof_freeze: only the trials of the hooks that precede a
 * start. They record nothing, and the start may yet fail.
 */
KPROF_INLINE unsigned while_frozen(unsigned mode)
{
    if (!KPROF_HAS_EVENTS)
        return 0;
    return mode & KPROF_CALIBRATING ? mode & ~KPROF_MEASURES : mode & KPROF_PROBING;
}

void kprof_open_gates(unsigned mode)
{
    struct kprof_arena *arena = kprof_core.arena;

    /* Hooks read the gate without a barrier, so the tables must be ready on every CPU by now. */
    KPROF_FENCE();
    if (!KPROF_PEEK(&arena->frozen))
        set_gates(mode);
    if (KPROF_PEEK(&arena->frozen))
        set_gates(while_frozen(mode));
}

KPROF_UNTRACED void kprof_freeze(void)
{
    struct kprof_arena *arena = KPROF_ACQUIRE(&kprof_core.arena);

    if (!arena)
        return;
    KPROF_POKE(&arena->frozen, KPROF_RUN_FROZEN);
    KPROF_FENCE();
    set_gates(0);
}

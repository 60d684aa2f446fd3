/* A gate is the word that a hook or a sample reads first, to learn whether to record. */
#include "../events/timeline.h"
#include "control.h"

static KPROF_UNTRACED void set_gates(unsigned mode)
{
    KPROF_PUBLISH(&kprof_core.sampling, mode & KPROF_SAMPLES ? kprof_core.arena : 0);
    if (KPROF_HAS_EVENTS)
        kprof_events_set_gate(mode);
    else if (KPROF_WITH_ARCS)
        KPROF_PUBLISH(&kprof_hook.gate, mode & KPROF_ARCS ? KPROF_GATE_ARCS : KPROF_GATE_OFF);
    KPROF_FENCE();
}

void kprof_open_gates(unsigned mode)
{
    /* Hooks read the gate without a barrier, so the tables must be ready on every CPU by now. */
    KPROF_FENCE();
    if (!KPROF_PEEK(&kprof_core.is_frozen))
        set_gates(mode);
    if (KPROF_PEEK(&kprof_core.is_frozen))
        set_gates(0);
}

KPROF_UNTRACED void kprof_freeze(void)
{
    KPROF_POKE(&kprof_core.is_frozen, 1);
    KPROF_FENCE();
    set_gates(0);
}

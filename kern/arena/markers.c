/* Symbols for counts that belong to no function, and the regions of the kernel's entry stubs. */
#include "markers.h"

/* Only arcs and stacks tell the stubs from other code. */
#define HAS_STUBS (KPROF_WITH_ARCS || KPROF_WITH_STACKS)

/*
 * Never called. Different results keep the linker from folding them into one. Being inline, one
 * that this build does not use leaves no code.
 */
#define DEFINE_MARKER(name, id)                                                 \
    static inline KPROF_UNTRACED __attribute__((__aligned__(4))) int name(void) \
    {                                                                           \
        return id;                                                              \
    }

DEFINE_MARKER(kprof_user, KPROF_MARKER_USER)
DEFINE_MARKER(kprof_idle, KPROF_MARKER_IDLE)
DEFINE_MARKER(kprof_coarse, KPROF_MARKER_COARSE)
DEFINE_MARKER(kprof_outside, KPROF_MARKER_OUTSIDE)
DEFINE_MARKER(kprof_missed, KPROF_MARKER_MISSED)
DEFINE_MARKER(kprof_modules, KPROF_MARKER_ELSEWHERE)
DEFINE_MARKER(kprof_interrupt, KPROF_MARKER_BINTR)

static int place_stub_markers(kprof_u64 *markers, const struct kprof_config *config)
{
    uintfptr_t previous = 0;

    markers[KPROF_MARKER_USER] = config->user;
    markers[KPROF_MARKER_BTRAP] = config->btrap;
    markers[KPROF_MARKER_BINTR] = config->bintr;
    markers[KPROF_MARKER_EINTR] = config->eintr;
    for (unsigned id = KPROF_MARKER_USER; id <= KPROF_MARKER_EINTR; id++) {
        uintfptr_t marker = (uintfptr_t)markers[id];

        if (marker == 0)
            continue;
        if (marker <= previous || marker < config->text_start || marker > config->text_end)
            return 0;
        previous = marker;
    }
    return previous == config->eintr;
}

int kprof_markers_init(struct kprof_arena *arena, const struct kprof_config *config)
{
    kprof_u64 *markers = arena->markers;

    if (HAS_STUBS && !place_stub_markers(markers, config))
        return KPROF_EMARKERS;
    arena->user_stubs = HAS_STUBS && config->user != 0;
    if (!arena->user_stubs)
        markers[KPROF_MARKER_USER] = (uintfptr_t)kprof_user;
    markers[KPROF_MARKER_IDLE] = (uintfptr_t)kprof_idle;
    markers[KPROF_MARKER_COARSE] = (uintfptr_t)kprof_coarse;
    markers[KPROF_MARKER_OUTSIDE] = (uintfptr_t)kprof_outside;
    markers[KPROF_MARKER_MISSED] = (uintfptr_t)kprof_missed;
    if (KPROF_WITH_MODULES)
        markers[KPROF_MARKER_ELSEWHERE] = (uintfptr_t)kprof_modules;
    if (KPROF_WITH_ARCS && KPROF_HAS_PLAIN_HANDLERS && !config->eintr)
        markers[KPROF_MARKER_BINTR] = (uintfptr_t)kprof_interrupt;
    return 0;
}

#if HAS_STUBS
KPROF_INLINE int is_past_marker(const struct kprof_arena *arena, uintfptr_t pc, unsigned id)
{
    uintfptr_t marker = (uintfptr_t)arena->markers[id];

    return marker != 0 && pc >= marker;
}

KPROF_UNTRACED enum kprof_origin kprof_stub_origin(const struct kprof_arena *arena, uintfptr_t pc)
{
    if (pc >= (uintfptr_t)arena->markers[KPROF_MARKER_EINTR])
        return KPROF_FROM_SITE;
    if (is_past_marker(arena, pc, KPROF_MARKER_BINTR))
        return KPROF_FROM_INTERRUPT;
    if (is_past_marker(arena, pc, KPROF_MARKER_BTRAP))
        return KPROF_FROM_TRAP;
    if (arena->user_stubs && is_past_marker(arena, pc, KPROF_MARKER_USER))
        return KPROF_FROM_USER;
    return KPROF_FROM_SITE;
}
#endif

/* Start, stop and reset. */
#include "../clock/clock.h"
#include "../counts/counts.h"
#include "../dump/dump.h"
#include "../events/events.h"
#include "../gcov/gcov.h"
#include "../measures/measures.h"
#include "../modules/modules.h"
#include "control.h"

/* Everything that can refuse a mode, but for the clock. */
static int prepare_mode(struct kprof_arena *arena, unsigned mode)
{
    unsigned starting = mode & ~arena->mode;
    int error;

    if ((mode & KPROF_STACKS && !KPROF_WITH_STACKS) || (mode & KPROF_ARCS && !KPROF_WITH_ARCS))
        return KPROF_ENOTSUP;
    if (KPROF_WITH_MEASURES && mode & KPROF_MEASURES && !kprof_has_chosen_measures())
        return KPROF_ENOMEASURE;
    if (mode & KPROF_NEEDS_EXITS && !(KPROF_HAS_EVENTS && arena->timelines.count))
        return KPROF_ENOEXIT;
    if (KPROF_WITH_TIMING && starting & (arena->is_timed ? KPROF_SAMPLES : KPROF_TIMING) &&
        (arena->mode & (KPROF_SAMPLES | KPROF_TIMING) || kprof_has_samples(arena)))
        return KPROF_EMIXED;
    error = kprof_patch_for(mode | arena->mode);
    if (!error && starting & KPROF_NEEDS_EXITS)
        error = kprof_events_prepare(arena, mode);
    return error;
}

static int change_mode(unsigned mode)
{
    struct kprof_arena *arena;
    unsigned old_mode;
    int error = kprof_lock();

    if (error)
        return error;
    arena = kprof_core.arena;
    old_mode = arena->mode;
    error = prepare_mode(arena, mode);
    if (!error && mode & ~old_mode & KPROF_SAMPLES) {
        error = kprof_clock_adjust(1);
        if (error)
            kprof_clock_adjust(-1);
    }
    if (error)
        mode = old_mode;
    else if (mode)
        KPROF_POKE(&arena->frozen, 0);
    if (KPROF_WITH_TIMING && mode & (KPROF_SAMPLES | KPROF_TIMING))
        arena->is_timed = (mode & KPROF_TIMING) != 0;
    KPROF_POKE(&arena->modes_run, (kprof_u16)(arena->modes_run | mode));
    KPROF_POKE(&arena->mode, mode);
    kprof_open_gates(mode);
    if (old_mode & ~mode & KPROF_SAMPLES)
        kprof_clock_adjust(-1);
    /* Calls that stay behind only cost time: their gate is shut. */
    kprof_patch_for(mode);
    return kprof_unlock(error);
}

static int is_valid_mode(unsigned mode)
{
    unsigned time = mode & (KPROF_SAMPLES | KPROF_STACKS | KPROF_TIMING);
    unsigned calls = mode & (KPROF_ARCS | KPROF_TRACE | KPROF_OVERWRITE);
    unsigned others = KPROF_WITH_MEASURES ? mode & KPROF_MEASURES : 0;

    return mode != 0 && mode == (time | calls | others) &&
           (mode & KPROF_NEEDS_EXITS) != KPROF_NEEDS_EXITS &&
           (time & KPROF_SAMPLES ? !(time & KPROF_TIMING) : !(time & KPROF_STACKS)) &&
           (calls & KPROF_TRACE ? !(calls & KPROF_ARCS) : !(calls & KPROF_OVERWRITE));
}

int kprof_start(unsigned mode)
{
    int error = is_valid_mode(mode) ? change_mode(mode) : KPROF_EINVAL;

    return KPROF_EXPLAINS && KPROF_PEEK(&kprof_core.arena) ? kprof_note_failure(error) : error;
}

int kprof_stop(void)
{
    return change_mode(0);
}

#if KPROF_WITH_MEASURES
int kprof_choose_measures(const char *names)
{
    int error = names ? kprof_lock() : KPROF_EINVAL;

    if (error)
        return error;
    error = kprof_measures_choose(kprof_core.arena, names);
    kprof_open_gates(kprof_core.arena->mode);
    return kprof_unlock(error);
}
#endif

void kprof_reset_records(struct kprof_arena *arena, int quiet)
{
    kprof_retired_reset(arena);
    kprof_trace_reset(arena, quiet);
    kprof_coverage_reset();
    kprof_values_resume(arena, quiet);
    arena->is_timed = (arena->mode & KPROF_TIMING) != 0;
    KPROF_POKE(&arena->modes_run, (kprof_u16)arena->mode);
    arena->sampled_cycles = 0;
    arena->sampling_starts = 0;
    KPROF_POKE(&arena->cycles_went_back, 0);
    KPROF_POKE(&arena->trace_pauses, 0);
    KPROF_POKE(&arena->images_refused, 0);
}

int kprof_reset(void)
{
    struct kprof_arena *arena;
    int quiet, error = kprof_lock();

    if (error)
        return error;
    arena = kprof_core.arena;
    kprof_open_gates(0);
    kprof_values_pause();
    quiet = kprof_core.quiesce && kprof_core.quiesce();
    kprof_mark_reset();
    kprof_samples_reset(arena, quiet);
    kprof_arcs_reset(arena, quiet);
    kprof_stacks_reset(arena, quiet);
    kprof_threads_reset(arena, quiet);
    kprof_measures_reset(arena, quiet);
    kprof_reset_records(arena, quiet);
    if (quiet)
        kprof_forget_old_ranges(arena);
    kprof_mark_reset();
    kprof_open_gates(arena->mode);
    return kprof_unlock(0);
}

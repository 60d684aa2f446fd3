/* Start, stop, reset and the rate. */
#include "core.h"

struct kprof_core kprof_core;

int kprof_lock(void)
{
    kprof_u32 unlocked = 0;

    if (!KPROF_ACQUIRE(&kprof_core.arena))
        return KPROF_ENOINIT;
    return KPROF_SWAP_IF(&kprof_core.control_lock, &unlocked, 1) ? 0 : KPROF_EBUSY;
}

int kprof_unlock(int result)
{
    KPROF_PUBLISH(&kprof_core.control_lock, 0);
    return result;
}

static void open_gates(unsigned mode)
{
    /* Hooks read the gate without a barrier, so the tables must be ready on every CPU by now. */
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    KPROF_PUBLISH(&kprof_core.sampling, mode & KPROF_SAMPLES ? kprof_core.arena : 0);
    KPROF_PUBLISH(&kprof_hook.gate, mode & KPROF_ARCS ? KPROF_GATE_ARCS : KPROF_GATE_OFF);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

static int change_mode(unsigned mode)
{
    struct kprof_arena *arena;
    unsigned starting, stopping;
    int error = kprof_lock();

    if (error)
        return error;
    arena = kprof_core.arena;
    if (mode & KPROF_STACKS && !arena->stack_slots)
        return kprof_unlock(KPROF_ENOTSUP);
    starting = mode & ~arena->mode;
    stopping = arena->mode & ~mode;
    if (starting & KPROF_SAMPLES) {
        error = kprof_clock_adjust(1);
        if (error) {
            kprof_clock_adjust(-1);
            return kprof_unlock(error);
        }
    }
    KPROF_POKE(&arena->mode, mode);
    open_gates(mode);
    if (stopping & KPROF_SAMPLES)
        kprof_clock_adjust(-1);
    return kprof_unlock(0);
}

int kprof_start(unsigned mode)
{
    if (mode == 0 || mode & ~(KPROF_SAMPLES | KPROF_ARCS | KPROF_STACKS) ||
        (mode & KPROF_STACKS && !(mode & KPROF_SAMPLES)))
        return KPROF_EINVAL;
    return change_mode(mode);
}

int kprof_stop(void)
{
    return change_mode(0);
}

int kprof_reset(void)
{
    struct kprof_arena *arena;
    int quiet, error = kprof_lock();

    if (error)
        return error;
    arena = kprof_core.arena;
    open_gates(0);
    quiet = kprof_core.quiesce && kprof_core.quiesce();
    kprof_samples_reset(arena, quiet);
    kprof_arcs_reset(arena, quiet);
    kprof_stacks_reset(arena, quiet);
    kprof_retired_reset(arena);
    if (quiet)
        kprof_forget_old_ranges(arena);
    open_gates(arena->mode);
    return kprof_unlock(0);
}

static int has_samples(struct kprof_arena *arena)
{
    struct kprof_status status;
    kprof_u64 ticks;

    kprof_tally(arena, &status);
    ticks = status.exact_ticks | status.coarse_ticks;
    for (unsigned counter = 0; counter < KPROF_TICK_COUNTERS; counter++)
        ticks |= status.counters[counter];
    return ticks != 0;
}

static int change_rate(struct kprof_arena *arena, unsigned hz)
{
    int error;

    /* Until the clock has changed, a process's ticks count for the shorter of the two periods. */
    if (hz > KPROF_PEEK(&arena->rate_hz))
        KPROF_POKE(&arena->rate_hz, hz);
    KPROF_POKE(&kprof_core.wanted_hz, hz);
    error = kprof_clock_adjust(0);
    if (KPROF_PEEK(&kprof_core.clock_users) == 0)
        KPROF_POKE(&arena->rate_hz, hz);
    return error;
}

int kprof_set_rate(unsigned hz)
{
    struct kprof_arena *arena;
    unsigned old_hz;
    int error = kprof_lock();

    if (error)
        return error;
    arena = kprof_core.arena;
    old_hz = kprof_core.wanted_hz;
    if (hz == 0 || hz > KPROF_MAX_RATE_HZ || (hz != old_hz && !kprof_core.set_clock))
        return kprof_unlock(KPROF_ECLOCK);
    if (hz == old_hz)
        return kprof_unlock(0);
    if (arena->mode & KPROF_SAMPLES || has_samples(arena))
        return kprof_unlock(KPROF_ERATE);
    error = change_rate(arena, hz);
    if (error)
        change_rate(arena, old_hz);
    return kprof_unlock(error);
}

/* Before timing or a trace starts: tries the port's hooks, and measures their cost. */
#include "../counts/counts.h"
#include "../events/events.h"
#include "control.h"

#if KPROF_HAS_EVENTS

/*
 * The port's callbacks must have no hooks. An interrupt's hooks on the same stack can look like a
 * callback's, but not in each of this many tries.
 */
#define PROBE_TRIES 32

static KPROF_UNTRACED int callbacks_are_hooked(struct kprof_arena *arena)
{
    for (unsigned tries = 0; tries < PROBE_TRIES; tries++) {
        KPROF_POKE(&kprof_events.probed[0], 0);
        KPROF_POKE(&kprof_events.probed[1], 0);
        kprof_cycles();
        kprof_this_timeline(arena);
        if (!KPROF_PEEK(&kprof_events.probed[0]) && !KPROF_PEEK(&kprof_events.probed[1]))
            return 0;
    }
    return 1;
}

/* While probing, a hook notes that it ran on this stack, and calls nothing. */
static KPROF_UNTRACED KPROF_NOINLINE int probe_port(struct kprof_arena *arena, unsigned mode)
{
    KPROF_POKE(&kprof_events.probe_place, (uintfptr_t)__builtin_frame_address(0));
    KPROF_POKE(&kprof_events.probed[0], 0);
    KPROF_POKE(&kprof_events.probed[1], 0);
    if (kprof_events.empty_function)
        kprof_events.empty_function();
    kprof_events.has_hooks =
        KPROF_PEEK(&kprof_events.probed[0]) || KPROF_PEEK(&kprof_events.probed[1]);
    if (!kprof_events.has_hooks && mode & KPROF_TRACE)
        return 0;
    if (!KPROF_PEEK(&kprof_events.probed[0]) || !KPROF_PEEK(&kprof_events.probed[1]))
        return KPROF_ENOEXIT;
    return callbacks_are_hooked(arena) ? KPROF_EHOOKED : 0;
}

#if KPROF_WITH_TIMING

#define FIRST_TRIALS 15
#define TRIALS 256
#define PLAIN_CALLS 8

#if !KPROF_HAS_ASM_HOOKS
KPROF_UNTRACED KPROF_NOINLINE void kprof_no_hooks(void)
{
    __asm__ volatile("");
}
#endif

/*
 * For calibration. From the first call's exit hook to the second's entry hook, there is only a
 * return and a call.
 */
static KPROF_UNTRACED KPROF_NOINLINE void call_twice(void (*function)(void))
{
    __asm__ volatile("" : "+r"(function));
    function();
    function();
    __asm__ volatile("");
}

/* What a return and a call cost, in parts of a cycle. */
static KPROF_UNTRACED kprof_u32 plain_call_cost(void)
{
    void (*function)(void) = kprof_no_hooks;
    kprof_u32 least = ~0u, least_idle = ~0u;

    __asm__ volatile("" : "+r"(function));
    for (unsigned trial = 0; trial < FIRST_TRIALS; trial++) {
        kprof_u32 first = (kprof_u32)kprof_cycles(), second = (kprof_u32)kprof_cycles(), third;

        function(), function(), function(), function();
        function(), function(), function(), function();
        third = (kprof_u32)kprof_cycles();
        least_idle = second - first < least_idle ? second - first : least_idle;
        least = third - second < least ? third - second : least;
    }
    return least > least_idle ? (least - least_idle) * KPROF_CYCLE_PARTS / PLAIN_CALLS : 0;
}

static KPROF_UNTRACED kprof_u32 one_interval(void (*function)(void), int is_exit)
{
    call_twice(function);
    return KPROF_PEEK(&kprof_events.probed[is_exit]);
}

/* In parts of a cycle. Trials far from the median met an interrupt, and count as the median. */
static KPROF_UNTRACED kprof_u32 mean_interval(void (*function)(void), int is_exit)
{
    kprof_u32 sorted[FIRST_TRIALS], median, sum = 0;

    for (unsigned count = 0; count < FIRST_TRIALS; count++) {
        kprof_u32 cycles = one_interval(function, is_exit);
        volatile kprof_u32 *place = &sorted[count]; /* volatile: no call to memmove */

        for (; place > sorted && place[-1] > cycles; place--)
            *place = place[-1];
        *place = cycles;
    }
    median = sorted[FIRST_TRIALS / 2];
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        kprof_u32 cycles = one_interval(function, is_exit);

        sum += (cycles > median ? cycles - median : median - cycles) <= median / 4 + 2 ? cycles
                                                                                       : median;
    }
    return sum / (TRIALS / KPROF_CYCLE_PARTS);
}

/* The caller keeps the cost of its call instruction. The return is billed to no one. */
static __attribute__((__unused__)) KPROF_UNTRACED void calibrate(enum kprof_hook_kind kind,
                                                                 void (*function)(void))
{
    kprof_u32 call = plain_call_cost() / 2, outside;

    KPROF_POKE(&kprof_events.probe_place, (uintfptr_t)function);
    outside = mean_interval(function, 0);
    KPROF_POKE(&kprof_events.overheads[kind][0], outside > call ? outside - call : 0);
    KPROF_POKE(&kprof_events.overheads[kind][1], mean_interval(function, 1));
}

static KPROF_UNTRACED KPROF_NOINLINE void trap_only(void)
{
    kprof_trap_enter(KPROF_TRAP, 0, 0, (uintfptr_t)trap_only);
    __asm__ volatile("");
}

KPROF_INLINE void calibrate_traps(void)
{
    kprof_u32 calls = plain_call_cost(), cost;

    KPROF_POKE(&kprof_events.probe_place, (uintfptr_t)trap_only);
    cost = mean_interval(trap_only, 1);
    KPROF_POKE(&kprof_events.overheads[KPROF_HOOK_PORT][1], cost > calls ? cost - calls : 0);
}

#endif

int kprof_events_prepare(struct kprof_arena *arena, unsigned mode)
{
    unsigned going_on = arena->mode & (KPROF_SAMPLES | KPROF_MEASURES);
    int error;

    if ((mode & KPROF_TRACE && !KPROF_WITH_TRACE) || !kprof_has_cycles() ||
        (arena->cpus.count > 1 && arena->arc_tables.count != arena->cpus.count &&
         !kprof_core.current_cpu))
        return KPROF_ENOTSUP;
    kprof_open_gates(going_on | KPROF_PROBING);
    error = probe_port(arena, mode);
    if (!KPROF_WITH_TIMING && mode & KPROF_TIMING && kprof_events.has_hooks)
        error = KPROF_ENOTSUP;
#if KPROF_WITH_TIMING
    if (!error && mode & KPROF_TIMING) {
        kprof_open_gates((going_on & KPROF_MEASURES) | KPROF_TIMING | KPROF_CALIBRATING);
        if (KPROF_HAS_ASM_HOOKS)
            calibrate(KPROF_HOOK_ASM, kprof_hooks_only);
        if (KPROF_WITH_INSTRUMENT)
            calibrate(KPROF_HOOK_C, kprof_c_hooks_only);
        calibrate_traps();
    }
#endif
    return error;
}

#endif

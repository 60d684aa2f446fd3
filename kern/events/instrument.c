/* The hooks of -finstrument-functions, for any compiler and CPU. */
#include "../counts/counts.h"
#include "events.h"
#include "ring.h"

#if KPROF_WITH_INSTRUMENT

/* No prologue is this long, so a hook further from its function has been inlined. */
#define PROLOGUE_BYTES_MAX 512

void __cyg_profile_func_enter(void *function, void *site);
void __cyg_profile_func_exit(void *function, void *site);

/* Stands for a return address. It lies inside the function however it is rounded. */
KPROF_INLINE uintfptr_t inside(void *function)
{
    return KPROF_CODE_ADDRESS(function) + 4;
}

#if KPROF_WITH_TRACE
/*
 * The quick path of a trace; returns 0 if the slow one is needed. The gate that the caller read
 * implies that each CPU's timeline lies just below its arc table. The fence in kprof_begin_glance
 * keeps our loads after that read.
 */
KPROF_HELPER int trace_quickly(kprof_u32 word, int by_port)
{
    struct kprof_timeline *timeline;
    struct kprof_moment now;
    __INTPTR_TYPE__ head;

    kprof_begin_glance(by_port);
    timeline = kprof_hook_timeline();
    head = KPROF_PEEK(&timeline->head);
    now = by_port ? kprof_glance_at_port() : kprof_glance_at_cpu();
    return kprof_ring_put_quickly(
        timeline, head,
        kprof_timeline_key(KPROF_HAS_CPU_SLOT ? kprof_hook_timeline() : timeline, now.epoch),
        now.time, word);
}

/* It is kprof_call_word(inside(function)), in fewer instructions. */
#define TRACED(function, is_exit, by_port) \
    trace_quickly(kprof_call_word((uintfptr_t)(function), is_exit) + 4, by_port)
#else
#define TRACED(function, is_exit, by_port) 0
#endif

/* Each hook makes only one call, so that its quick path needs no stack frame. */
#if KPROF_INSTRUMENTS_IN_ASM
#define SLOW_PATH KPROF_UNTRACED __attribute__((__used__))
#elif KPROF_WITH_TRACE
#define SLOW_PATH static KPROF_UNTRACED KPROF_NOINLINE
#else
#define SLOW_PATH KPROF_INLINE
#endif

SLOW_PATH void kprof_enter_slowly(void *function, void *site, uintfptr_t caller)
{
    uintfptr_t gate = KPROF_ACQUIRE(&kprof_hook.gate);

    if (gate == KPROF_GATE_OFF ||
        (KPROF_ARCH_READS_CYCLES && gate == KPROF_GATE_PORT_TRACE && TRACED(function, 0, 1)))
        return;
    /* Inlined code is given the site of the function around it. */
    if (caller - (uintfptr_t)function <= PROLOGUE_BYTES_MAX && site)
        caller = KPROF_CODE_ADDRESS(site);
    if (gate == KPROF_GATE_ARCS)
        kprof_count_call(caller, inside(function));
#if KPROF_HAS_EVENTS
    else
        kprof_record_call(caller, inside(function), KPROF_HOOK_C);
#endif
}

#if KPROF_HAS_EVENTS
SLOW_PATH void kprof_exit_slowly(void *function)
{
    if (!(KPROF_ARCH_READS_CYCLES && KPROF_PEEK(&kprof_hook.gate) == KPROF_GATE_PORT_TRACE &&
          TRACED(function, 1, 1)))
        kprof_record_call(0, inside(function), KPROF_HOOK_C);
}
#endif

#if !KPROF_INSTRUMENTS_IN_ASM
KPROF_UNTRACED KPROF_NOINLINE void __cyg_profile_func_enter(void *function, void *site)
{
    uintfptr_t gate = KPROF_PEEK(&kprof_hook.gate);

    if (KPROF_WITH_TRACE && KPROF_LIKELY(gate == KPROF_GATE_TRACE)
            ? !TRACED(function, 0, !KPROF_ARCH_READS_CYCLES)
            : gate != KPROF_GATE_OFF)
        kprof_enter_slowly(function, site, KPROF_CODE_ADDRESS(__builtin_return_address(0)));
}

KPROF_UNTRACED KPROF_NOINLINE void __cyg_profile_func_exit(void *function, void *site)
{
    (void)function;
    (void)site;
#if KPROF_HAS_EVENTS
    uintfptr_t gate = KPROF_PEEK(&kprof_hook.gate);

    if (KPROF_WITH_TRACE && KPROF_LIKELY(gate == KPROF_GATE_TRACE)
            ? !TRACED(function, 1, !KPROF_ARCH_READS_CYCLES)
            : gate > KPROF_GATE_ARCS)
        kprof_exit_slowly(function);
#endif
}
#endif

#if KPROF_WITH_TIMING
KPROF_UNTRACED KPROF_NOINLINE void kprof_c_hooks_only(void)
{
    void *self = (void *)(uintfptr_t)kprof_c_hooks_only;

    __cyg_profile_func_enter(self, __builtin_return_address(0));
    __cyg_profile_func_exit(self, __builtin_return_address(0));
    __asm__ volatile("");
}
#endif

#endif

/* The hooks of -finstrument-functions, for any compiler and CPU. */
#include "../counts/counts.h"
#include "events.h"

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

KPROF_UNTRACED KPROF_NOINLINE void __cyg_profile_func_enter(void *function, void *site)
{
    uintfptr_t gate = KPROF_ACQUIRE(&kprof_hook.gate);
    uintfptr_t caller = KPROF_CODE_ADDRESS(__builtin_return_address(0));

    if (gate == KPROF_GATE_OFF)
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

KPROF_UNTRACED KPROF_NOINLINE void __cyg_profile_func_exit(void *function, void *site)
{
    (void)function;
    (void)site;
#if KPROF_HAS_EVENTS
    if (KPROF_ACQUIRE(&kprof_hook.gate) > KPROF_GATE_ARCS)
        kprof_record_call(0, inside(function), KPROF_HOOK_C);
#endif
}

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

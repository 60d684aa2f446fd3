/* Holds every other CPU still while kprof rewrites the text. */
#include "kernel.h"

static bool is_patching;
static unsigned parked;

/* With interrupts masked, only the profiling clock's handler could still run hooked code. */
KPROF_UNTRACED void park_if_asked(void)
{
    if (!__atomic_load_n(&is_patching, __ATOMIC_ACQUIRE))
        return;
    board_hold_profclock(true);
    __atomic_fetch_add(&parked, 1, __ATOMIC_SEQ_CST);
    while (__atomic_load_n(&is_patching, __ATOMIC_ACQUIRE))
        cpu_relax();
    __asm__ volatile("isync" : : : "memory");
    __atomic_fetch_sub(&parked, 1, __ATOMIC_SEQ_CST);
    board_hold_profclock(false);
}

static KPROF_UNTRACED void wait_for_parked(unsigned count)
{
    while (__atomic_load_n(&parked, __ATOMIC_ACQUIRE) != count)
        cpu_relax();
}

/* The others park at their next tick. The text is mapped writable, so it needs no alias. */
int machine_patch_text(void (*rewrite)(uintptr_t alias))
{
    bool were_on = irq_disable();
    unsigned others = 0;

    for (struct cpu *cpu = cpus; cpu < cpus + cpu_count; cpu++)
        others += cpu != this_cpu() && cpu->started;
    __atomic_store_n(&is_patching, true, __ATOMIC_SEQ_CST);
    wait_for_parked(others);
    board_hold_profclock(true);
    rewrite(0);
    board_hold_profclock(false);
    __atomic_store_n(&is_patching, false, __ATOMIC_SEQ_CST);
    wait_for_parked(0);
    if (were_on)
        irq_enable();
    return 0;
}

/* Each thread's share of the samples that have no stack. All CPUs use one table. */
#include "../arena/names.h"
#include "counts.h"

#if KPROF_WITH_THREADS

KPROF_UNTRACED void kprof_count_thread(struct kprof_arena *arena, kprof_u32 thread, kprof_u32 ticks)
{
    kprof_u32 rest = arena->thread_ticks.count - 1;
    struct kprof_thread_slot *slots = kprof_item(arena, &arena->thread_ticks, 0), *slot;

    if (arena->thread_ticks.count == 0)
        return;
    for (unsigned step = 0;; step++) {
        kprof_u32 found;

        if (step == KPROF_THREAD_PROBES) {
            slot = &slots[rest];
            break;
        }
        slot = &slots[(kprof_thread_home(thread) + step) & (rest - 1)];
        found = KPROF_PEEK(&slot->thread);
        if ((found == 0 && KPROF_SWAP_IF(&slot->thread, &found, thread)) || found == thread)
            break;
    }
    kprof_count_add(&slot->ticks, ticks);
}

void kprof_threads_reset(struct kprof_arena *arena, int free_slots)
{
    for (unsigned index = 0; index < arena->thread_ticks.count; index++) {
        struct kprof_thread_slot *slot = kprof_item(arena, &arena->thread_ticks, index);

        kprof_count_take(&slot->ticks);
        if (free_slots)
            KPROF_POKE(&slot->thread, 0);
    }
}

#endif

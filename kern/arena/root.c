/* The core's state, and the lock that control calls take. */
#include "root.h"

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

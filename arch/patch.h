/* Turns calls to the hooks into no-ops, and back, on a CPU with KPROF_ARCH_CAN_PATCH. */
#ifndef KPROF_PATCH_H
#define KPROF_PATCH_H

#include "../include/kprof/kprof.h"
#include "../kern/compiler.h"

#if KPROF_WITH_PATCHING
/* Under the lock, or in kprof_init. Leaves only the calls that mode needs. */
void kprof_patch_init(const struct kprof_config *config);
int kprof_patch_for(unsigned mode);
#else
KPROF_INLINE void kprof_patch_init(KPROF_UNUSED const struct kprof_config *config)
{
}

KPROF_INLINE int kprof_patch_for(KPROF_UNUSED unsigned mode)
{
    return 0;
}
#endif

#endif

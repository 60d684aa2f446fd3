/* What the control calls share. */
#ifndef KPROF_CONTROL_LAYER_H
#define KPROF_CONTROL_LAYER_H

#include "../arena/root.h"

/* gates.c. Under the lock. Lets the hooks and the clock record what mode names, and no more. */
void kprof_open_gates(unsigned mode);

/* state.c. Under the lock, with values paused. Resets all that is not a count in a table. */
void kprof_reset_records(struct kprof_arena *arena, int quiet);

#if KPROF_HAS_EVENTS
/* prepare.c. Under the lock. Checks the port and measures the hooks; may leave the gate shut. */
int kprof_events_prepare(struct kprof_arena *arena, unsigned mode);
#else
KPROF_INLINE int kprof_events_prepare(KPROF_UNUSED struct kprof_arena *arena,
                                      KPROF_UNUSED unsigned mode)
{
    return 0;
}
#endif

#if KPROF_WITH_SCALARS
/* init.c. kprof_init, for the kernel's code at `caller`. */
int kprof_init_for(const struct kprof_config *config, uintfptr_t caller);
#endif

#if KPROF_WITH_CHECKSUM
/* checksum.c. In kprof_init, whose return address is `caller`. */
void kprof_sum_code(struct kprof_arena *arena, const struct kprof_config *config,
                    uintfptr_t caller);
#else
KPROF_INLINE void kprof_sum_code(KPROF_UNUSED struct kprof_arena *arena,
                                 KPROF_UNUSED const struct kprof_config *config,
                                 KPROF_UNUSED uintfptr_t caller)
{
}
#endif

#if KPROF_EXPLAINS
/* explain.c. Prints a line if kprof_init or kprof_start has not succeeded, and returns the error.
 */
int kprof_explain(kprof_put_fn *put);
void kprof_put_number(kprof_put_fn *put, kprof_u64 number);
#else
KPROF_INLINE int kprof_explain(KPROF_UNUSED kprof_put_fn *put)
{
    return 0;
}
#endif

#if KPROF_WITH_PATCHING
/* patching.c. Under the lock, or in kprof_init. Leaves only the calls that the mode needs. */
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

/* Code that comes and goes, and the counts that it leaves behind. All under the lock. */
#ifndef KPROF_MODULES_LAYER_H
#define KPROF_MODULES_LAYER_H

#include "../counts/counts.h"

/* retired.c */
void kprof_retire_range(struct kprof_arena *arena, uintfptr_t start, kprof_u32 bytes);
int kprof_has_retired_counts(struct kprof_arena *arena, unsigned image);

/* absences.c. For a trace. */
unsigned kprof_image_at_time(struct kprof_arena *arena, uintfptr_t pc, kprof_u64 time);

#if KPROF_WITH_MODULES && KPROF_WITH_TRACE
int kprof_absences_are_full(struct kprof_arena *arena, unsigned image);

/* Just before an image comes into that slot. */
void kprof_absence_end(struct kprof_arena *arena, unsigned image);
#else
KPROF_INLINE int kprof_absences_are_full(KPROF_UNUSED struct kprof_arena *arena,
                                         KPROF_UNUSED unsigned image)
{
    return 0;
}

KPROF_INLINE void kprof_absence_end(KPROF_UNUSED struct kprof_arena *arena,
                                    KPROF_UNUSED unsigned image)
{
}
#endif

#if KPROF_WITH_MODULES && KPROF_WITH_PATCHING
/* modules.c. The modules that are patched, newest first. */
extern struct kprof_sites *kprof_module_sites;
void kprof_forget_sites(uintfptr_t text_start);
#else
#define kprof_forget_sites(text_start) ((void)0)
#endif

#if KPROF_WITH_MODULES
void kprof_retired_walk(struct kprof_arena *arena, kprof_visit_fn *visit, void *context);
void kprof_retired_reset(struct kprof_arena *arena);

/* modules.c. Shrinks the arena's span of text to the live images, once no key refers to others. */
void kprof_forget_old_ranges(struct kprof_arena *arena);
#else
KPROF_INLINE void kprof_retired_walk(KPROF_UNUSED struct kprof_arena *arena,
                                     KPROF_UNUSED kprof_visit_fn *visit, KPROF_UNUSED void *context)
{
}

KPROF_INLINE void kprof_retired_reset(KPROF_UNUSED struct kprof_arena *arena)
{
}

KPROF_INLINE void kprof_forget_old_ranges(KPROF_UNUSED struct kprof_arena *arena)
{
}
#endif

#endif

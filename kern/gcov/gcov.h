/* GCC's edge and value profilers. */
#ifndef KPROF_GCOV_LAYER_H
#define KPROF_GCOV_LAYER_H

#include "../stream/stream.h"

/* For what GCC's counting code calls. The hosted tests, which count edges alone, empty it. */
#ifndef KPROF_UNCOUNTED
#define KPROF_UNCOUNTED KPROF_UNTRACED __attribute__((__no_profile_instrument_function__))
#endif

#if KPROF_WITH_COVERAGE
/* coverage.c. Under the lock, or in kprof_init. */
void kprof_coverage_init(const struct kprof_config *config);
void kprof_coverage_reset(void);
void kprof_dump_coverage(struct kprof_stream *stream, struct kprof_arena *arena);
#else
KPROF_INLINE void kprof_coverage_init(KPROF_UNUSED const struct kprof_config *config)
{
}

KPROF_INLINE void kprof_coverage_reset(void)
{
}

KPROF_INLINE void kprof_dump_coverage(KPROF_UNUSED struct kprof_stream *stream,
                                      KPROF_UNUSED struct kprof_arena *arena)
{
}
#endif

#if KPROF_WITH_VALUES
/* values.c. Likewise. Values are kept only between a resume and a pause. */
void kprof_values_pause(void);
void kprof_values_resume(struct kprof_arena *arena, int free_slots);
#else
KPROF_INLINE void kprof_values_pause(void)
{
}

KPROF_INLINE void kprof_values_resume(KPROF_UNUSED struct kprof_arena *arena,
                                      KPROF_UNUSED int free_slots)
{
}
#endif

#endif

/* The cycle counter: the CPU's own, or the port's, widened to 64 bits. */
#ifndef KPROF_CYCLES_H
#define KPROF_CYCLES_H

#include "../arena/root.h"

/* Owners are as in arena.h. */
struct kprof_cycle_source {
    struct kprof_count position; /* [A] 256 for each lap, plus the phase within this one */
    kprof_u64 max;               /* [I] */
    kprof_u64 (*read)(void);     /* [I] null for the CPU's own counter */
    kprof_u32 is_narrow;         /* [A] so its laps are counted */
    kprof_u8 phase_shift, counts_down, is_declared; /* [I] */
};
extern struct kprof_cycle_source kprof_cycle_source;

/* Anywhere. */
kprof_u64 kprof_port_cycles(void);

KPROF_INLINE kprof_u64 kprof_cycles(void)
{
    kprof_u64 now;

    if (kprof_cycle_source.read)
        return kprof_port_cycles();
    KPROF_ARCH_BEFORE_COUNTER();
    now = KPROF_ARCH_READ_CYCLES();
    KPROF_ARCH_AFTER_COUNTER();
    return now;
}

KPROF_INLINE int kprof_has_cycles(void)
{
    return KPROF_ARCH_HAS_CYCLES || kprof_cycle_source.read;
}

/* Whether samples must read the counter, so that no lap goes by unseen. */
KPROF_INLINE int kprof_cycles_need_watching(void)
{
    return KPROF_HAS_COUNTER && KPROF_PEEK(&kprof_cycle_source.is_narrow);
}

#if KPROF_HAS_COUNTER
void kprof_cycles_init(struct kprof_arena *arena, const struct kprof_config *config);
#else
KPROF_INLINE void kprof_cycles_init(KPROF_UNUSED struct kprof_arena *arena,
                                    KPROF_UNUSED const struct kprof_config *config)
{
}
#endif

#if KPROF_WITH_DURATION
/* duration.c. Anywhere, before sampling goes on or off or is reported. */
void kprof_duration_update(struct kprof_arena *arena, unsigned next_mode);
#else
KPROF_INLINE void kprof_duration_update(KPROF_UNUSED struct kprof_arena *arena,
                                        KPROF_UNUSED unsigned next_mode)
{
}
#endif

#endif

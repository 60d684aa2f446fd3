/* The cycle counter: the CPU's own, or the port's, widened to 64 bits. */
#ifndef KPROF_CYCLES_H
#define KPROF_CYCLES_H

#include "../arena/root.h"

/*
 * The port's counter. A *lap* is one wrap of it, and the *phase* is the top 8 bits of its value. A
 * *glance* is a cheap read for the hooks, which may leave the laps uncounted. Owners are as in
 * arena.h.
 */
struct kprof_cycle_source {
    struct kprof_count position; /* [A] 256 for each lap, plus the phase within this one */
#if KPROF_HAS_EVENTS
    kprof_u32 flip;     /* [I] all ones if `glance` counts down */
    kprof_u32 lap_mask; /* [A] all ones if it has 32 bits */
    kprof_u64 (*glance)(
        void); /* [I] `read` if that has 32 or 64 whole bits, or kprof_port_cycles */
#endif
    kprof_u64 max;                                  /* [I] */
    kprof_u64 (*read)(void);                        /* [I] null for the CPU's own counter */
    kprof_u32 is_narrow;                            /* [A] so its laps are counted */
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

#if KPROF_HAS_EVENTS
/* The halves of a time. An epoch is 2^32 cycles. */
struct kprof_moment {
    kprof_u32 time, epoch;
};

/*
 * The fence that must precede kprof_glance_at_cpu or kprof_glance_at_port. The former may be used
 * only if KPROF_ARCH_RUNS_QUICK_PATHS is true.
 */
KPROF_INLINE void kprof_begin_glance(int by_port)
{
    if (by_port) /* NOLINT(bugprone-branch-clone): they differ on i386 */
        KPROF_ARCH_BEFORE_COUNTER();
    else
        KPROF_ARCH_BEFORE_QUICKLY();
}

KPROF_INLINE struct kprof_moment kprof_glance_at_cpu(void)
{
    kprof_u64 now = KPROF_ARCH_READ_QUICKLY();
    struct kprof_moment moment;

    moment.time = (kprof_u32)now;
    moment.epoch = (kprof_u32)(now >> 32);
    return moment;
}

/*
 * kprof_glance_at_port reads the port's counter without updating the count of laps. If that count
 * needs an update, the epoch comes out as KPROF_UNSURE_EPOCH or more, and the caller must use
 * kprof_cycles instead. A caller that was preempted meanwhile must try again.
 */
#define KPROF_UNSURE_EPOCH (1u << 24)
KPROF_INLINE struct kprof_moment kprof_glance_at_port(void)
{
    const struct kprof_cycle_source *source = &kprof_cycle_source;
    struct kprof_moment moment;
    kprof_u32 laps;
    kprof_u64 value;

    value = source->glance();
    KPROF_ARCH_AFTER_COUNTER();
    moment.time = (kprof_u32)value ^ source->flip;
    laps = kprof_count_low(&source->position) ^ moment.time >> 24;
    moment.epoch =
        (kprof_u32)(value >> 32) | ((laps >> 8 | laps << 24) & KPROF_PEEK(&source->lap_mask));
    return moment;
}

/* kprof_cycles, for a caller that tries again if it was preempted meanwhile. */
KPROF_INLINE kprof_u64 kprof_glance(void)
{
    if (!KPROF_SMALL && kprof_cycle_source.read) {
        struct kprof_moment moment;

        kprof_begin_glance(1);
        moment = kprof_glance_at_port();
        if (KPROF_LIKELY(moment.epoch < KPROF_UNSURE_EPOCH))
            return (kprof_u64)moment.epoch << 32 | moment.time;
    }
    return kprof_cycles();
}
#endif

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

/* Anywhere, for a stream. How long sampling has been on; 0 if that is being changed. */
kprof_u64 kprof_duration_until(const struct kprof_arena *arena, kprof_u64 now);
#else
#define kprof_duration_until(arena, now) 0

KPROF_INLINE void kprof_duration_update(KPROF_UNUSED struct kprof_arena *arena,
                                        KPROF_UNUSED unsigned next_mode)
{
}
#endif

#endif

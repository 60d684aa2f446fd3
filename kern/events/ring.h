/* Storing events in a ring, and finding how full it is. */
#ifndef KPROF_EVENTS_RING_H
#define KPROF_EVENTS_RING_H

#include "timeline.h"

/* Where a ring stands, read without disturbing it. */
struct kprof_ring_extent {
    kprof_u32 tag;  /* of the slots below `next` */
    kprof_u32 next; /* counted from the ring's first slot */
    kprof_u32 laps; /* that are over; if any, the slots from `next` on are the oldest */
};

void kprof_ring_measure(struct kprof_arena *arena, struct kprof_timeline *timeline,
                        struct kprof_ring_extent *extent);
kprof_u64 kprof_ring_slots_used(struct kprof_arena *arena);
kprof_u64 kprof_ring_overwritten(struct kprof_arena *arena, const struct kprof_ring_extent *extent);

/*
 * Whether a hook has taken a slot anew since the extent was measured, so that its time may no
 * longer be its word's. Slots are counted from the oldest. Ask after reading both with
 * KPROF_ACQUIRE.
 */
int kprof_ring_is_retaken(struct kprof_arena *arena, struct kprof_timeline *timeline,
                          const struct kprof_ring_extent *extent, kprof_u32 index);

/* Under the lock, with the gate shut. */
void kprof_ring_clear(struct kprof_arena *arena, struct kprof_timeline *timeline);

#if KPROF_WITH_TRACE
/*
 * Anywhere. Records `word` if `count` is 1, and `value` after it if `count` is 2. Whatever the
 * count, 0 included, it first records any change that the ring lacks: a new high half of the time,
 * a new start of the trace, or a new thread.
 */
void kprof_ring_put(unsigned count, kprof_u32 word, kprof_u32 value);

/* On one core, a dump sees the stores in the order of the program. */
#if defined(KPROF_ARCH_ONE_CPU) && !KPROF_WITH_CPUS
#define KPROF_FILL_SLOT(field, value) \
    (__atomic_signal_fence(__ATOMIC_RELEASE), KPROF_POKE(field, value))
#else
#define KPROF_FILL_SLOT KPROF_PUBLISH
#endif

/*
 * The quick way to record one word. Read `head`, then the time, and then find the CPU's timeline
 * again, for `key`. Returns 0 if the event needs kprof_ring_put.
 */
KPROF_INLINE int kprof_ring_put_quickly(struct kprof_timeline *timeline, __INTPTR_TYPE__ head,
                                        kprof_u32 key, kprof_u32 time, kprof_u32 word)
{
    struct kprof_event *slot = kprof_ring_slot(timeline, head);

    word ^= KPROF_PEEK(&timeline->tag);
    if (KPROF_UNLIKELY(
            head >= 0 || key != KPROF_PEEK(&timeline->key) ||
            !KPROF_TRY_SWAP(&timeline->head, &head, head + (__INTPTR_TYPE__)sizeof *slot)))
        return 0;
    KPROF_FILL_SLOT(&slot->time, time);
    KPROF_FILL_SLOT(&slot->word, word);
    return 1;
}

/* The word for a hook's return address. */
KPROF_INLINE kprof_u32 kprof_call_word(uintfptr_t pc, int is_exit)
{
    return is_exit ? (kprof_u32)pc | 3 : (kprof_u32)pc & ~3u;
}
#else
KPROF_INLINE void kprof_ring_put(KPROF_UNUSED unsigned count, KPROF_UNUSED kprof_u32 word,
                                 KPROF_UNUSED kprof_u32 value)
{
}
#endif

#endif

/* Storing events in a ring, and finding how full it is. */
#ifndef KPROF_EVENTS_RING_H
#define KPROF_EVENTS_RING_H

#include "../arena/ring_layout.h"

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
 * Anywhere. Records `count` words, from 0 to 2, the second with `value` for its time. They come
 * after whatever the ring has yet to hear of: a new epoch, start or thread.
 */
void kprof_ring_put(unsigned count, kprof_u32 word, kprof_u32 value);
#else
KPROF_INLINE void kprof_ring_put(KPROF_UNUSED unsigned count, KPROF_UNUSED kprof_u32 word,
                                 KPROF_UNUSED kprof_u32 value)
{
}
#endif

#endif

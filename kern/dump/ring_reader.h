/* Reads one ring from its oldest event, with whole times. */
#ifndef KPROF_RING_READER_H
#define KPROF_RING_READER_H

#include "../events/ring.h"

/* Only a ring that drains has marks of losses, but the host reads memory images of every kernel. */
#if KPROF_WITH_STREAM || defined(KPROF_HOSTED)
#define KPROF_READS_LOSSES 1
#else
#define KPROF_READS_LOSSES 0
#endif

struct kprof_ring_reader {
    struct kprof_arena *arena;
    struct kprof_timeline *timeline;
    struct kprof_ring_extent extent;
    kprof_u32 origin, slots; /* in use */
    kprof_u32 next, end;     /* counted from the oldest */
    kprof_u32 epoch, first_thread;
    kprof_u32 unfinished, steps_back; /* so far */
    kprof_u64 first_time, clock;      /* by the counter */
    kprof_u64 shift;                  /* added to times, to undo the counter's backward steps */
    int has_events;
    int is_draining; /* so no hook takes the slots from `next` on anew */
};

struct kprof_ring_event {
    kprof_u64 time;  /* with the shift */
    kprof_u32 word;  /* as in ring_layout.h */
    kprof_u32 value; /* a mark's, or a thread */
    int is_call;
    unsigned image; /* these two for a call */
    uintfptr_t pc;
};

void kprof_ring_open(struct kprof_ring_reader *reader, struct kprof_arena *arena, unsigned cpu);

#if KPROF_DRAINS
/*
 * For a stream: makes it read on from the ring's tail, for up to `most` slots, and not into one
 * that a hook is still filling. With `gives_up`, such a slot at the tail is passed over as
 * unfinished. Returns whether one is in the way.
 */
int kprof_ring_follow(struct kprof_ring_reader *reader, kprof_u32 tail, kprof_u32 most,
                      int gives_up);

/* What that tail is, after the slots that have been read. */
kprof_u32 kprof_ring_tail(const struct kprof_ring_reader *reader, kprof_u32 tail);
#endif

/* Returns 0 at the end. */
int kprof_ring_read(struct kprof_ring_reader *reader, struct kprof_ring_event *event);

#endif

/* Reads one ring from its oldest event, with whole times. */
#ifndef KPROF_RING_READER_H
#define KPROF_RING_READER_H

#include "../events/ring.h"

struct kprof_ring_reader {
    struct kprof_arena *arena;
    struct kprof_timeline *timeline;
    struct kprof_ring_extent extent;
    kprof_u32 origin, slots; /* in use */
    kprof_u32 next;          /* counted from the oldest */
    kprof_u32 epoch, first_thread;
    kprof_u32 unfinished, steps_back; /* so far */
    kprof_u64 first_time, clock;      /* by the counter */
    kprof_u64 shift;                  /* what makes up for its steps back */
    int has_events;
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

/* Returns 0 at the end. */
int kprof_ring_read(struct kprof_ring_reader *reader, struct kprof_ring_event *event);

#endif

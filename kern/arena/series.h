/*
 * A stream sends differences, so it keeps a note of what it has sent of each count. The notes lie
 * at the arena's end, where no reader of a memory image looks. A *series* is one table's items of
 * one kind, with their notes.
 */
#ifndef KPROF_SERIES_H
#define KPROF_SERIES_H

#include "root.h"

/*
 * A round of the stream sends the series in this order. As in a dump, counts come before the
 * frames, images and names that they refer to, so that no reference dangles.
 */
enum kprof_series_kind {
    KPROF_SERIES_DRAINS, /* never sent: its notes are the rings' struct kprof_drain */
    KPROF_SERIES_THREAD_TICKS,
    KPROF_SERIES_TICKS,
    KPROF_SERIES_SAMPLES,
    KPROF_SERIES_COARSE,
    KPROF_SERIES_ARC_LOSSES,
    KPROF_SERIES_ARCS,
    KPROF_SERIES_RETIRED,
    KPROF_SERIES_STACK_TICKS,
    KPROF_SERIES_BILL_LOSSES,
    KPROF_SERIES_BILLS,
    KPROF_SERIES_UNPLACED,
    KPROF_SERIES_BUCKETS,
    KPROF_SERIES_DROPPED_EVENTS,
    KPROF_SERIES_ARENA_LOSSES,
    KPROF_SERIES_RINGS,  /* its one note is the state of the ring's reader */
    KPROF_SERIES_FRAMES, /* its one note is how many nodes have been described */
    KPROF_SERIES_IMAGES, /* from here on, a note is a hash of the item */
    KPROF_SERIES_PROGRAMS,
    KPROF_SERIES_PROCESSES,
    KPROF_SERIES_THREADS,
    KPROF_SERIES_LABELS,
    KPROF_SERIES_MEASURES,
    KPROF_SERIES_KEY_NAMES,
    KPROF_SERIES_KINDS
};

#define KPROF_RING_NOTE_BYTES 296

struct kprof_series {
    kprof_u32 tables; /* of this kind */
    kprof_u32 items, stride, note_bytes;
    char *first, *notes;
};

#if KPROF_WITH_STREAM
/* Anywhere. The pointers mean nothing unless the table is below `tables`. */
void kprof_find_series(struct kprof_arena *arena, unsigned kind, unsigned table,
                       struct kprof_series *series);

/* For the notes of all kinds from that one on. */
kprof_u64 kprof_note_bytes_from(struct kprof_arena *arena, unsigned kind);

void kprof_series_init(struct kprof_arena *arena);
#else
#define kprof_note_bytes_from(arena, kind) 0
#define kprof_series_init(arena) ((void)0)
#endif

#if KPROF_WITH_STREAM && KPROF_WITH_MODULES
/* Counts move when an image comes or goes, which a stream cannot follow. This lock never waits. */
KPROF_INLINE int kprof_lock_notes(void)
{
    kprof_u32 unlocked = 0;

    return KPROF_SWAP_IF(&kprof_core.notes_lock, &unlocked, 1) ? 0 : KPROF_EBUSY;
}

#define kprof_unlock_notes() KPROF_PUBLISH(&kprof_core.notes_lock, 0)

/* Under both locks. All of one count has been added to another, so its note must follow. */
void kprof_move_note(struct kprof_arena *arena, const void *from, const void *to);
#else
#define kprof_lock_notes() 0
#define kprof_unlock_notes() ((void)0)
#define kprof_move_note(arena, from, to) ((void)0)
#endif

#endif

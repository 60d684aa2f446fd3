/*
 * A ring of events. A slot holds the low half of the time, and a word that is stored XORed with
 * the ring's tag. Without the tag, a word is one of these:
 *
 *     a return address, with its low bits 00    an entry
 *     a return address, with its low bits 11    an exit
 *     the origin + a code of 20 bits            anything else
 *
 * The origin is 2 GiB from the text. A word from the lap before has low bits 01 or 10, and so shows
 * that a hook has taken the slot and not filled it yet.
 */
#ifndef KPROF_ARENA_RING_LAYOUT_H
#define KPROF_ARENA_RING_LAYOUT_H

#include "arena.h"

/* How the assembly hooks reach a timeline from their arc table. */
#define KPROF_TIMELINE_BELOW 128
#define KPROF_RING_END "-128"
#define KPROF_RING_HEAD "-128"
#define KPROF_RING_TAG "-120"
#define KPROF_RING_KEY "-116"
KPROF_STATIC_ASSERT(timeline_place,
                    sizeof(struct kprof_timeline) + sizeof(struct kprof_arc_table) ==
                            KPROF_TIMELINE_BELOW &&
                        __builtin_offsetof(struct kprof_timeline, key) == 12);

#define KPROF_CODE_SPACE (1u << 20)
#define KPROF_CODE(kind, small) ((kprof_u32)(small) << 5 | (kprof_u32)(kind) << 2)
#define KPROF_CODE_KIND(code) ((code) >> 2 & 7)
#define KPROF_CODE_SMALL(code) ((code) >> 5)
#define KPROF_SMALL_MAX 0x7fffu /* for a thread: its number is in a VALUE slot */

enum kprof_code_kind {
    KPROF_CODE_VOID,  /* nothing; stored, it is just the tag's low bit */
    KPROF_CODE_VALUE, /* has more of the slot before it, in place of a time */
    KPROF_CODE_EPOCH, /* has the old high half of the time in place of a time; VALUE is the new */
    KPROF_CODE_OUT,   /* small: the thread that stops */
    KPROF_CODE_IN,    /* small: the thread that runs */
    KPROF_CODE_TRAP,  /* small: 4 * the number + enum kprof_trap_kind, or one of the three below */
    KPROF_CODE_MARK,  /* small: the label; VALUE follows */
    KPROF_CODE_START  /* small: the number of the start */
};
#define KPROF_TRAP_LEAVE 3
#define KPROF_TRAP_THREAD_END 7
#define KPROF_TRAP_LOST 11 /* VALUE follows, with how many events were dropped here */

/*
 * [A] throughout. A ring *drains* when a stream sends its events and frees their slots. The hooks
 * take no slot that is still unsent.
 */
struct kprof_drain {
    kprof_u32 tail;    /* the first unsent slot, with the KPROF_TAIL_ bits below */
    kprof_u32 told_of; /* the low half of `dropped`, when the ring last recorded a loss */
    kprof_u32 clearings, padding;
};
#define KPROF_TAIL_SLOT(tail) ((tail)&0xfffffffu)
#define KPROF_TAIL_EVEN_LAP 0x10000000u
#define KPROF_TAIL_IS_IN_LAP(tail, tag) (((tail) / KPROF_TAIL_EVEN_LAP ^ (tag)) & 1)
/* Added to the tail at each reset, so that a stream which read the tail earlier cannot move it. */
#define KPROF_TAIL_RESET 0x20000000u

/*
 * A `head` this high means that the ring is turning to a new lap. It is twice this if the new lap's
 * tag is odd.
 */
#define KPROF_HEAD_TURNING (1 << 29)

KPROF_INLINE kprof_u32 kprof_ring_origin(const struct kprof_arena *arena)
{
    return (kprof_u32)arena->sample_origin & ~(KPROF_CODE_SPACE - 1);
}

/* The first lap is odd, so that a zeroed slot is from no lap. */
KPROF_INLINE kprof_u32 kprof_first_tag(const struct kprof_arena *arena)
{
    return kprof_ring_origin(arena) | 1;
}

/*
 * The tag that many laps later. Besides the low bit that flips, a tag holds a count of laps, so
 * that a compare-and-swap cannot mistake it for the tag of two laps before.
 */
KPROF_INLINE kprof_u32 kprof_tag_after(kprof_u32 tag, int laps)
{
    kprof_u32 count = KPROF_CODE(KPROF_CODE_VOID, KPROF_SMALL_MAX);

    return ((tag & ~count) ^ ((kprof_u32)laps & 1)) | ((tag + ((kprof_u32)laps << 5)) & count);
}

KPROF_INLINE int kprof_hides_ring_words(const struct kprof_arena *arena, uintfptr_t start,
                                        uintfptr_t end)
{
    return (kprof_u32)(kprof_ring_origin(arena) + KPROF_CODE_SPACE - start) <
           (kprof_u64)(end - start) + KPROF_CODE_SPACE + 4;
}

KPROF_INLINE struct kprof_event *kprof_ring_slot(struct kprof_timeline *timeline,
                                                 __INTPTR_TYPE__ head)
{
    return (struct kprof_event *)(void *)((char *)timeline + head);
}

KPROF_INLINE __INTPTR_TYPE__ kprof_first_head(const struct kprof_arena *arena)
{
    return -(__INTPTR_TYPE__)(arena->ring_slots * sizeof(struct kprof_event));
}

#endif

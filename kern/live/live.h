/*
 * A stream goes in *rounds*. Each walks every series once, sends what differs from its notes, and
 * ends with a ROUND record. The walk stops whenever a packet is full or it has looked at enough,
 * and the next call takes it up.
 *
 * It takes no control lock, since a task of low priority would then keep kprof_stop out. So it may
 * read while a reset writes. It follows only indexes that stay in bounds, and throws such a packet
 * away.
 */
#ifndef KPROF_LIVE_H
#define KPROF_LIVE_H

#include "../arena/series.h"
#include "../dump/dump.h"

#if KPROF_WITH_STREAM

/* How a part of the walk ended. */
enum kprof_progress {
    KPROF_WALK_DONE,
    KPROF_WALK_FULL, /* the packet */
    KPROF_WALK_TIRED
};

/* For a host that joins late, each description is repeated once in so many rounds. */
#define KPROF_REPEAT_ROUNDS 16
#define KPROF_SYSTEM_ROUNDS 4

/*
 * Each call has a budget of work. Skipping an unchanged count costs 1, and examining an item costs
 * this much.
 */
#define KPROF_ITEM_WORK 4

/* One caller at a time has it. */
struct kprof_live_state {
    struct kprof_arena *arena;
    kprof_u32 resets, changes; /* kprof_core's, when the session and the round began */
    kprof_u32 tag, packets;    /* of the session */
    kprof_u64 totals[KPROF_TOTALS];

    kprof_u64 began, sampled_cycles;
    kprof_u32 round, mode;
    unsigned kind, table; /* where the walk is; the kind is 0 between rounds */
    kprof_u32 index;
    unsigned next_ring;
    int budget; /* work that this call may still do */
    kprof_u8 tells_all, has_news, has_told_system, is_rings_turn;

    struct kprof_stream stream; /* the open record */
    unsigned used;              /* of the packet; 0 if none is open */
    kprof_u8 packet[KPROF_PACKET_BYTES];
};

/* packets.c. Opens a packet if need be, and tells whether it can take an item of so many bytes. */
int kprof_packet_has_room(struct kprof_live_state *live, unsigned bytes);
void kprof_packets_restart(struct kprof_live_state *live);

/* Returns its length. */
unsigned kprof_packet_seal(struct kprof_live_state *live);

/* These go on from live->index, in differences.c and descriptions.c. */
enum kprof_progress kprof_send_differences(struct kprof_live_state *live,
                                           const struct kprof_series *series);
enum kprof_progress kprof_send_frames(struct kprof_live_state *live,
                                      const struct kprof_series *series);
enum kprof_progress kprof_send_descriptions(struct kprof_live_state *live,
                                            const struct kprof_series *series);

/* rings.c. Sends one CPU's events, and gives their slots back. */
enum kprof_progress kprof_send_events(struct kprof_live_state *live, unsigned cpu, int is_in_round);

/* rounds.c. One call's work. Gives what the call should return, and a ready packet's length or 0.
 */
unsigned kprof_advance_stream(struct kprof_live_state *live, int *state);

KPROF_INLINE int kprof_was_reset(const struct kprof_live_state *live)
{
    KPROF_FENCE();
    return KPROF_PEEK(&kprof_core.resets) != live->resets;
}

KPROF_INLINE int kprof_is_still_stopped(const struct kprof_live_state *live)
{
    return !live->mode && live->changes == KPROF_PEEK(&kprof_core.changes);
}

/*
 * Whether this round repeats an unchanged description, as it does once in `rounds`; `turn` staggers
 * the items. While recording is off, a round sends only what is new, unless it `tells_all`.
 */
KPROF_INLINE int kprof_repeats(const struct kprof_live_state *live, kprof_u32 turn, unsigned rounds)
{
    return live->tells_all || (live->mode && !((live->round + turn) & (rounds - 1)));
}

#endif

#endif

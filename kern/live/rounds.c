/* When a round begins, and the order of its work. A *session* lasts from one reset to the next. */
#include "../events/timeline.h"
#include "live.h"

#if KPROF_WITH_STREAM

#define ROUNDS_A_SECOND 4
#define WORK_IN_A_CALL 1024
#define TAGS (1u << 14)
#define SYSTEM_BYTES_MAX 40
#define ROUND_BYTES_MAX (3 * KPROF_OFFSET_BYTES_MAX + (4 + KPROF_TOTALS) * KPROF_NUMBER_BYTES_MAX)

static KPROF_UNTRACED void zero_notes(struct kprof_arena *arena, unsigned first, unsigned end)
{
    kprof_size from_first = (kprof_size)kprof_note_bytes_from(arena, first);

    kprof_zero((char *)arena + arena->bytes - from_first,
               from_first - (kprof_size)kprof_note_bytes_from(arena, end));
}

/* The first tag comes from the time, so that two boots are unlikely to share it. */
KPROF_INLINE void begin_session(struct kprof_live_state *live, kprof_u32 resets, kprof_u64 now)
{
    struct kprof_arena *arena = kprof_core.arena;

    /* A ring's reader goes on unless the ring is cleared, which a failed dump does not do. */
    zero_notes(arena, KPROF_SERIES_DRAINS + 1, KPROF_SERIES_RINGS);
    zero_notes(arena, KPROF_SERIES_RINGS + 1, KPROF_SERIES_KINDS);
    kprof_zero(live->totals, sizeof live->totals);
    live->tag = (live->arena ? live->tag + 1 : (kprof_u32)now * KPROF_GOLDEN >> 18) % TAGS;
    live->arena = arena;
    live->resets = resets;
    live->round = live->kind = 0;
    kprof_packets_restart(live);
}

KPROF_INLINE void begin_round(struct kprof_live_state *live, kprof_u32 changes, kprof_u64 now)
{
    struct kprof_arena *arena = live->arena;

    live->tells_all = !live->round || changes != live->changes;
    live->changes = changes;
    live->mode = KPROF_PEEK(&arena->frozen) ? 0 : KPROF_PEEK(&arena->mode);
    live->began = now;
    live->sampled_cycles = kprof_duration_until(arena, now);
    live->kind = KPROF_SERIES_DRAINS + 1;
    live->table = live->index = 0;
    live->has_news = live->has_told_system = 0;
}

KPROF_INLINE kprof_u64 stream_time(void)
{
    return kprof_has_cycles() ? kprof_cycles() : 0;
}

KPROF_INLINE enum kprof_progress end_round(struct kprof_live_state *live)
{
    struct kprof_stream *stream = &live->stream;
    kprof_u64 now = stream_time();

    if (live->has_news || live->mode || live->used) {
        if (!kprof_packet_has_room(live, ROUND_BYTES_MAX))
            return KPROF_WALK_FULL;
        kprof_stream_record(stream, KPROF_RECORD_ROUND);
        kprof_stream_word(stream, live->mode);
        kprof_stream_word(stream, kprof_run_flags(live->arena));
        kprof_stream_number(stream, live->began);
        kprof_stream_number(stream, now > live->began ? now - live->began : 0);
        kprof_stream_number(stream, live->arena->cycles_max);
        kprof_stream_number(stream, live->sampled_cycles);
        kprof_stream_word(stream, KPROF_PEEK(&live->arena->sampling_starts));
        for (unsigned total = 0; total < KPROF_TOTALS; total++)
            kprof_stream_number(stream, live->totals[total]);
    }
    live->round++;
    live->kind = 0;
    return KPROF_WALK_DONE;
}

/* A ring that is still filling may never be found empty, so then it gets one turn. */
KPROF_INLINE enum kprof_progress send_series(struct kprof_live_state *live,
                                             const struct kprof_series *series)
{
    if (KPROF_DRAINS && live->kind == KPROF_SERIES_RINGS)
        return !kprof_is_still_stopped(live) && live->index++
                   ? KPROF_WALK_DONE
                   : kprof_send_events(live, live->table, 1);
    if (KPROF_WITH_STACKS && live->kind == KPROF_SERIES_FRAMES)
        return kprof_send_frames(live, series);
    return live->kind < KPROF_SERIES_IMAGES ? kprof_send_differences(live, series)
                                            : kprof_send_descriptions(live, series);
}

KPROF_INLINE enum kprof_progress walk_round(struct kprof_live_state *live)
{
    if (!live->has_told_system && kprof_repeats(live, 0, KPROF_SYSTEM_ROUNDS)) {
        if (!kprof_packet_has_room(live, SYSTEM_BYTES_MAX))
            return KPROF_WALK_FULL;
        kprof_dump_system(&live->stream, live->arena);
    }
    live->has_told_system = 1;
    while (live->kind < KPROF_SERIES_KINDS) {
        struct kprof_series series;
        enum kprof_progress progress;

        kprof_find_series(live->arena, live->kind, live->table, &series);
        if (live->table >= series.tables) {
            live->kind++;
            live->table = 0;
        } else if ((progress = send_series(live, &series)) != KPROF_WALK_DONE) {
            return progress;
        } else {
            live->table++;
            live->index = 0;
        }
    }
    return end_round(live);
}

/* The rings take turns at being first. */
KPROF_INLINE enum kprof_progress drain_rings(struct kprof_live_state *live)
{
    enum kprof_progress progress = KPROF_WALK_DONE;

    for (unsigned left = live->arena->timelines.count;
         KPROF_DRAINS && left && progress == KPROF_WALK_DONE; left--) {
        if (++live->next_ring >= live->arena->timelines.count)
            live->next_ring = 0;
        progress = kprof_send_events(live, live->next_ring, 0);
    }
    return progress;
}

KPROF_UNTRACED unsigned kprof_advance_stream(struct kprof_live_state *live, int *state)
{
    kprof_u32 resets = KPROF_ACQUIRE(&kprof_core.resets),
              changes = KPROF_ACQUIRE(&kprof_core.changes);
    enum kprof_progress progress = KPROF_WALK_DONE;
    kprof_u64 now = stream_time();
    int walks;

    *state = KPROF_EBUSY;
    if (resets % 2)
        return 0;
    if (!live->arena || resets != live->resets)
        begin_session(live, resets, now);
    if (!live->kind && (!live->round || changes != live->changes || !now ||
                        now - live->began >= live->arena->cycles_hz / ROUNDS_A_SECOND))
        begin_round(live, changes, now);
    live->budget = WORK_IN_A_CALL;

    /* On a slow link, neither events nor counts may keep the others out. */
    live->is_rings_turn = !live->is_rings_turn;
    if (!live->kind || live->is_rings_turn)
        progress = drain_rings(live);
    walks = live->kind && progress == KPROF_WALK_DONE;
    if (walks)
        progress = walk_round(live);

    *state = progress == KPROF_WALK_DONE && live->changes == KPROF_PEEK(&kprof_core.changes)
                 ? KPROF_STREAM_IDLE
                 : KPROF_STREAM_MORE;
    if (kprof_was_reset(live)) {
        *state = KPROF_STREAM_MORE;
        return 0;
    }
    return progress == KPROF_WALK_FULL || (walks && !live->kind && live->used)
               ? kprof_packet_seal(live)
               : 0;
}

#endif

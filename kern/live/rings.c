/* Empties the rings while they fill. */
#include "../dump/event_writer.h"
#include "live.h"

#if KPROF_DRAINS

/* More than a packet can take. */
#define SLOTS_AT_ONCE 256

struct ring_note {
    struct kprof_event_writer writer;
    kprof_u32 clearings; /* of the ring, when its reader was opened */
    kprof_u32 told_unfinished, told_steps_back;
    kprof_u32 blocked_tail; /* plus one, if the last round left it at a slot that was unfinished */
};
KPROF_STATIC_ASSERT(ring_note_fits, sizeof(struct ring_note) <= KPROF_RING_NOTE_BYTES);

KPROF_INLINE enum kprof_progress send_ring_losses(struct kprof_live_state *live, unsigned cpu,
                                                  struct ring_note *note)
{
    const struct kprof_ring_reader *reader = &note->writer.reader;

    if (note->told_unfinished == reader->unfinished && note->told_steps_back == reader->steps_back)
        return KPROF_WALK_DONE;
    if (!kprof_packet_has_room(live, 2 * (1 + KPROF_NUMBER_BYTES_MAX)))
        return KPROF_WALK_FULL;
    kprof_dump_pair(&live->stream, KPROF_RECORD_COUNTERS, cpu, KPROF_EVENTS_UNFINISHED,
                    reader->unfinished - note->told_unfinished);
    kprof_dump_pair(&live->stream, KPROF_RECORD_COUNTERS, cpu, KPROF_CYCLES_WENT_BACK,
                    reader->steps_back - note->told_steps_back);
    note->told_unfinished = reader->unfinished;
    note->told_steps_back = reader->steps_back;
    return KPROF_WALK_DONE;
}

KPROF_INLINE enum kprof_progress write_events(struct kprof_live_state *live,
                                              struct kprof_event_writer *writer)
{
    struct kprof_ring_reader *reader = &writer->reader;
    struct kprof_ring_event event;

    while (reader->next < reader->end) {
        if (!kprof_packet_has_room(live, KPROF_EVENTS_HEAD_BYTES_MAX + KPROF_EVENT_BYTES_MAX))
            return KPROF_WALK_FULL;
        if (kprof_ring_read(reader, &event))
            live->totals[KPROF_TOTAL_EVENTS] += kprof_write_event(&live->stream, writer, &event);
    }
    return KPROF_WALK_DONE;
}

KPROF_UNTRACED enum kprof_progress kprof_send_events(struct kprof_live_state *live, unsigned cpu,
                                                     int is_in_round)
{
    kprof_u32 clearings = KPROF_ACQUIRE(&kprof_events.drains[cpu].clearings);
    kprof_u32 *tail = &kprof_events.drains[cpu].tail, old_tail = KPROF_ACQUIRE(tail), new_tail;
    struct kprof_ring_reader *reader;
    enum kprof_progress progress;
    struct kprof_series series;
    struct ring_note *note;
    int is_blocked;

    if (!kprof_rings_drain(live->arena))
        return KPROF_WALK_DONE;
    kprof_find_series(live->arena, KPROF_SERIES_RINGS, cpu, &series);
    note = (void *)series.notes;
    reader = &note->writer.reader;
    if (!reader->arena || note->clearings != clearings) {
        kprof_zero(note, sizeof *note);
        note->clearings = clearings;
        kprof_ring_open(reader, live->arena, cpu);
        note->writer.thread = reader->first_thread;
    }
    is_blocked = kprof_ring_follow(
        reader, old_tail, SLOTS_AT_ONCE,
        is_in_round && (kprof_is_still_stopped(live) || note->blocked_tail == old_tail + 1));
    progress = write_events(live, &note->writer);
    new_tail = kprof_ring_tail(reader, old_tail);
    if (new_tail != old_tail && !kprof_was_reset(live))
        KPROF_SWAP_IF(tail, &old_tail, new_tail);
    if (is_in_round)
        note->blocked_tail = is_blocked ? new_tail + 1 : 0;
    if (progress == KPROF_WALK_DONE && reader->next < reader->slots &&
        (!is_blocked || (is_in_round && kprof_is_still_stopped(live))))
        return KPROF_WALK_TIRED;
    return progress == KPROF_WALK_DONE && is_in_round ? send_ring_losses(live, cpu, note)
                                                      : progress;
}

#endif

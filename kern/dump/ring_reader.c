/* Reads one ring from its oldest event, with whole times. */
#include "ring_reader.h"
#include "../modules/modules.h"
#include "dump.h"

#if KPROF_WITH_TRACE

/* What read_slot gives for a slot that was taken and not filled. Its low bits are no event's. */
#define UNFINISHED 1u

/* Slots are counted from the oldest. Those below `older` are of the lap before. */
KPROF_INLINE struct kprof_event *slot_at(const struct kprof_ring_reader *reader, kprof_u32 index,
                                         kprof_u32 older)
{
    return kprof_ring_slot(reader->timeline, kprof_first_head(reader->arena)) +
           (index < older ? reader->extent.next + index : index - older);
}

static KPROF_SENDS kprof_u32 read_slot(const struct kprof_ring_reader *reader, kprof_u32 index,
                                       kprof_u32 *time)
{
    kprof_u32 older = reader->slots - reader->extent.next, word;
    struct kprof_event *slot;

    *time = 0;
    if (index >= reader->slots)
        return UNFINISHED;
    slot = slot_at(reader, index, older);
    word = KPROF_ACQUIRE(&slot->word);
    *time = KPROF_ACQUIRE(&slot->time);
    if (!(KPROF_DRAINS && reader->is_draining) &&
        kprof_ring_is_retaken(reader->arena, reader->timeline, &reader->extent, index))
        return UNFINISHED;
    word ^= kprof_tag_after(reader->extent.tag, -(index < older));
    return (word ^ word >> 1) & 1 ? UNFINISHED : word;
}

static KPROF_SENDS int is_code(const struct kprof_ring_reader *reader, kprof_u32 word,
                               unsigned kind)
{
    return word != UNFINISHED && word - reader->origin < KPROF_CODE_SPACE &&
           KPROF_CODE_KIND(word) == kind;
}

static KPROF_SENDS int read_value(const struct kprof_ring_reader *reader, kprof_u32 index,
                                  kprof_u32 *value)
{
    return is_code(reader, read_slot(reader, index + 1, value), KPROF_CODE_VALUE);
}

static KPROF_SENDS int read_thread(const struct kprof_ring_reader *reader, kprof_u32 index,
                                   kprof_u32 word, kprof_u32 *thread)
{
    *thread = KPROF_CODE_SMALL(word - reader->origin);
    return *thread < KPROF_SMALL_MAX || read_value(reader, index, thread);
}

/*
 * Finds the epoch and the thread of the oldest events. The first change of each in the ring records
 * the old value too. If there is no change, the timeline's present value holds.
 */
static KPROF_SENDS void find_first_state(struct kprof_ring_reader *reader)
{
    int has_epoch = 0, has_thread = 0;

    for (kprof_u32 index = 0; index < reader->slots && !(has_epoch && has_thread); index++) {
        kprof_u32 time, thread, word = read_slot(reader, index, &time);

        if (!has_epoch && is_code(reader, word, KPROF_CODE_EPOCH)) {
            reader->epoch = time;
            has_epoch = 1;
        } else if (!has_thread && is_code(reader, word, KPROF_CODE_OUT) &&
                   read_thread(reader, index, word, &thread)) {
            reader->first_thread = thread;
            has_thread = 1;
        }
    }
}

static KPROF_SENDS int has_time(const struct kprof_ring_reader *reader, kprof_u32 word)
{
    return word != UNFINISHED &&
           (word - reader->origin >= KPROF_CODE_SPACE || KPROF_CODE_KIND(word) > KPROF_CODE_EPOCH);
}

/*
 * Whether an event is a *stray*: one that a hook stored over a newer event, after being preempted
 * for a whole lap of the ring or across a reset. A stray is older than the ring's first event. Or,
 * if it is from another epoch, it seems later than the next event, while the events on either side
 * of it are in order.
 */
static KPROF_SENDS int is_stray(const struct kprof_ring_reader *reader, kprof_u32 index,
                                kprof_u64 time)
{
    kprof_u32 next;

    if (!reader->has_events)
        return 0;
    return time < reader->first_time ||
           (has_time(reader, read_slot(reader, index + 1, &next)) && next < (kprof_u32)time &&
            ((kprof_u64)reader->epoch << 32 | next) > reader->clock && !reader->steps_back);
}

/*
 * An event can be older than the last because its hook was interrupted, but then the next ones are
 * newer again. If two more are older too, it is the counter that went back.
 */
static KPROF_SENDS int counter_went_back(const struct kprof_ring_reader *reader, kprof_u32 index,
                                         kprof_u64 time)
{
    kprof_u32 epoch = reader->epoch;
    unsigned older = 0;

    if (!reader->has_events || time >= reader->clock)
        return 0;
    while (!reader->steps_back && older < 2 && ++index < reader->slots) {
        kprof_u32 low, word = read_slot(reader, index, &low);

        if (is_code(reader, word, KPROF_CODE_EPOCH) && read_value(reader, index, &low))
            epoch = low;
        if (word == UNFINISHED ||
            (has_time(reader, word) && ((kprof_u64)epoch << 32 | low) >= reader->clock))
            return 0;
        older += (unsigned)has_time(reader, word);
    }
    return reader->steps_back || older > 0;
}

/* Returns 0 if the slot after it, which it needs, is unfinished. */
static KPROF_SENDS int read_details(const struct kprof_ring_reader *reader, kprof_u32 index,
                                    kprof_u64 time, struct kprof_ring_event *event)
{
    struct kprof_arena *arena = reader->arena;

    event->is_call = event->word - reader->origin >= KPROF_CODE_SPACE;
    if (event->is_call) {
        event->pc =
            kprof_address_of(arena, (event->word & ~3u) - 1 - (kprof_u32)arena->sample_origin);
        event->image = kprof_image_at_time(arena, event->pc, time);
        return 1;
    }
    if (KPROF_CODE_KIND(event->word) == KPROF_CODE_IN)
        return read_thread(reader, index, event->word, &event->value);
    return (KPROF_CODE_KIND(event->word) != KPROF_CODE_MARK &&
            !(KPROF_READS_LOSSES &&
              event->word - reader->origin == KPROF_CODE(KPROF_CODE_TRAP, KPROF_TRAP_LOST))) ||
           read_value(reader, index, &event->value);
}

KPROF_INLINE void measure_slots(struct kprof_ring_reader *reader)
{
    kprof_ring_measure(reader->arena, reader->timeline, &reader->extent);
    reader->end = reader->slots =
        reader->extent.laps ? reader->arena->ring_slots : reader->extent.next;
}

KPROF_SENDS void kprof_ring_open(struct kprof_ring_reader *reader, struct kprof_arena *arena,
                                 unsigned cpu)
{
    kprof_zero(reader, sizeof *reader);
    reader->arena = arena;
    reader->timeline = kprof_timeline_at(arena, cpu);
    reader->origin = kprof_ring_origin(arena);
    /*
     * Read the epoch and the thread before measuring the ring, so that any later change to them is
     * recorded in the slots that we measure.
     */
    reader->epoch = KPROF_ACQUIRE(&reader->timeline->epoch);
    reader->first_thread = KPROF_ACQUIRE(&reader->timeline->traced_thread);
    measure_slots(reader);
    find_first_state(reader);
}

#if KPROF_DRAINS
KPROF_SENDS int kprof_ring_follow(struct kprof_ring_reader *reader, kprof_u32 tail, kprof_u32 most,
                                  int gives_up)
{
    kprof_u32 laps = reader->extent.laps, older, time, word, *in_the_way;

    reader->is_draining = 1;
    measure_slots(reader);
    if (reader->extent.laps !=
        laps) /* so a hook that was given up on, and stores late, is a stray */
        reader->first_time = reader->clock;
    older = reader->slots - reader->extent.next;
    reader->next =
        KPROF_TAIL_SLOT(tail) +
        (KPROF_TAIL_IS_IN_LAP(tail, reader->extent.tag) ? older : 0 - reader->extent.next);
    if (reader->next > reader->slots) { /* a hook that slept for just one lap has passed the tail */
        reader->unfinished -= reader->next;
        reader->next = 0;
    }
    for (reader->end = reader->next; reader->end < reader->slots && most-- &&
                                     read_slot(reader, reader->end, &time) != UNFINISHED;)
        reader->end++;
    if (reader->end == reader->slots)
        return 0;
    in_the_way = &slot_at(reader, reader->end, older)->word;
    word = KPROF_ACQUIRE(in_the_way);
    if (read_slot(reader, reader->end, &time) != UNFINISHED)
        return 0;
    /*
     * Give up on the unfilled slot, and mark it void. Otherwise its stale word would pass for an
     * event in the next lap.
     */
    if (gives_up && reader->end - reader->next <= 1 &&
        KPROF_SWAP_IF(in_the_way, &word,
                      kprof_tag_after(reader->extent.tag, -(reader->end < older)) & 1)) {
        reader->unfinished++;
        reader->end++;
        return 0;
    }
    if (reader->end > reader->next)
        reader->end--; /* it may need that slot for its value */
    return 1;
}

KPROF_SENDS kprof_u32 kprof_ring_tail(const struct kprof_ring_reader *reader, kprof_u32 tail)
{
    kprof_u32 older = reader->slots - reader->extent.next, is_older = reader->next < older;

    return (tail & ~(KPROF_TAIL_RESET - 1)) |
           ((reader->extent.tag ^ is_older) & 1 ? 0 : KPROF_TAIL_EVEN_LAP) |
           (is_older ? reader->extent.next + reader->next : reader->next - older);
}
#endif

KPROF_SENDS int kprof_ring_read(struct kprof_ring_reader *reader, struct kprof_ring_event *event)
{
    while (reader->next < reader->end) {
        kprof_u32 index = reader->next++, low;
        kprof_u64 time;

        event->word = read_slot(reader, index, &low);
        time = (kprof_u64)reader->epoch << 32 | low;
        if (is_code(reader, event->word, KPROF_CODE_EPOCH) && read_value(reader, index, &low))
            reader->epoch = low;
        if (!has_time(reader, event->word)) {
            reader->unfinished += event->word == UNFINISHED;
            continue;
        }
        if (counter_went_back(reader, index, time)) {
            reader->steps_back++;
            reader->shift += reader->clock - time;
            reader->has_events = 0;
        }
        if (is_stray(reader, index, time) || !read_details(reader, index, time, event)) {
            reader->unfinished++;
            continue;
        }
        if (!reader->has_events)
            reader->first_time = time;
        reader->has_events = 1;
        reader->clock = time;
        event->time = time + reader->shift;
        return 1;
    }
    return 0;
}

#if KPROF_HAS_TALLY
void kprof_search_rings(struct kprof_arena *arena, struct kprof_status *status)
{
    struct kprof_ring_reader reader;
    struct kprof_ring_event event;

    for (unsigned cpu = 0; cpu < arena->timelines.count; cpu++) {
        kprof_ring_open(&reader, arena, cpu);
        while (kprof_ring_read(&reader, &event))
            status->outside_events +=
                event.is_call && !(event.word & 1) && event.image == KPROF_NO_IMAGE;
        status->counters[KPROF_EVENTS_UNFINISHED] += reader.unfinished;
        status->counters[KPROF_CYCLES_WENT_BACK] += reader.steps_back;
    }
}
#endif

#endif

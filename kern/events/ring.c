/*
 * Storing events, for C. Slots are taken by compare-and-swap on `head`, which fails if anything
 * else was recorded on that CPU since the time was read, a context switch included.
 */
#include "ring.h"

#if KPROF_WITH_TRACE

#define SLOT_BYTES ((__INTPTR_TYPE__)sizeof(struct kprof_event))

/* An epoch, a loss, a start, two wide threads and a mark. */
#define BATCH_SLOTS (KPROF_DRAINS ? 11 : 9)

struct batch {
    unsigned count;
    kprof_u32 origin, time;
    struct kprof_event slots[BATCH_SLOTS];
};

KPROF_INLINE void batch_add(struct batch *batch, kprof_u32 time, kprof_u32 word)
{
    batch->slots[batch->count].time = time;
    batch->slots[batch->count++].word = word;
}

KPROF_INLINE void batch_add_value(struct batch *batch, kprof_u32 value)
{
    batch_add(batch, value, batch->origin + KPROF_CODE(KPROF_CODE_VALUE, 0));
}

static KPROF_UNTRACED void batch_add_thread(struct batch *batch, unsigned kind, kprof_u32 thread)
{
    batch_add(batch, batch->time,
              batch->origin +
                  KPROF_CODE(kind, thread < KPROF_SMALL_MAX ? thread : KPROF_SMALL_MAX));
    if (thread >= KPROF_SMALL_MAX)
        batch_add_value(batch, thread);
}

/*
 * Takes one step in starting a new lap, or pass through the ring: mark `head` as turning, advance
 * the tag, or rewind `head`. Callers retry, so an interrupt can finish a turn that it finds half
 * done.
 */
static KPROF_UNTRACED void turn_ring(struct kprof_arena *arena, struct kprof_timeline *timeline,
                                     __INTPTR_TYPE__ head, kprof_u32 tag)
{
    kprof_u32 is_odd = head >= 2 * (__INTPTR_TYPE__)KPROF_HEAD_TURNING;

    if (head < KPROF_HEAD_TURNING) {
        if (KPROF_SWAP_IF(&timeline->head, &head, KPROF_HEAD_TURNING << (~tag & 1)))
            KPROF_ADD_AFTER(&timeline->laps, 1);
    } else if ((tag & 1) != is_odd) {
        KPROF_SWAP_IF(&timeline->tag, &tag, kprof_tag_after(tag, 1));
    } else {
        KPROF_SWAP_IF(&timeline->head, &head, kprof_first_head(arena));
    }
}

/*
 * Counts a lost event. When one ring is full, all stop, or a thread that moved to the full one
 * would seem to be blocked. Any drop also turns off the hooks' quick paths, since that of x86 would
 * go on raising `head`.
 */
static KPROF_UNTRACED void drop_event(struct kprof_timeline *timeline)
{
    uintfptr_t gate = KPROF_WITH_ARCS ? KPROF_PEEK(&kprof_hook.gate) : KPROF_GATE_OFF;

    kprof_count_add(&timeline->dropped, 1);
    if (KPROF_WITH_ARCS && gate & KPROF_GATE_TRACE)
        KPROF_SWAP_IF(&kprof_hook.gate, &gate, KPROF_GATE_SLOW);
}

/*
 * The free slots of a ring that a stream drains, and that is not turning to a new lap. Callers
 * leave one free, or a full ring would look empty.
 */
KPROF_INLINE kprof_u32 unused_slots(const struct kprof_arena *arena,
                                    struct kprof_timeline *timeline, __INTPTR_TYPE__ head,
                                    kprof_u32 tag)
{
    kprof_u32 tail = KPROF_ACQUIRE(&kprof_drain_of(timeline)->tail);
    kprof_u32 to_end = (kprof_u32)(-head / SLOT_BYTES), free = to_end + KPROF_TAIL_SLOT(tail);

    if (!KPROF_TAIL_IS_IN_LAP(tail, tag))
        free -= arena->ring_slots;
    return free <= arena->ring_slots ? free : 0;
}

KPROF_INLINE int has_untold_loss(const struct kprof_arena *arena, struct kprof_timeline *timeline)
{
    return kprof_rings_drain(arena) &&
           kprof_count_low(&timeline->dropped) != KPROF_PEEK(&kprof_drain_of(timeline)->told_of);
}

KPROF_INLINE kprof_u32 take_untold_loss(struct kprof_timeline *timeline)
{
    kprof_u32 *told_of = &kprof_drain_of(timeline)->told_of, told = KPROF_ACQUIRE(told_of);
    kprof_u32 dropped = kprof_count_low(&timeline->dropped);

    return KPROF_SWAP_IF(told_of, &told, dropped) ? dropped - told : 0;
}

static KPROF_UNTRACED void make_room(struct kprof_arena *arena, struct kprof_timeline *timeline,
                                     __INTPTR_TYPE__ head, kprof_u32 tag)
{
    if (head < 0) {
        if (KPROF_SWAP_IF(&timeline->head, &head, head + SLOT_BYTES))
            KPROF_POKE(&kprof_ring_slot(timeline, head)->word, tag & 1);
    } else if (head >= KPROF_HEAD_TURNING || KPROF_PEEK(&arena->mode) & KPROF_OVERWRITE ||
               kprof_rings_drain(arena)) {
        turn_ring(arena, timeline, head, tag);
    } else {
        kprof_u32 stops = KPROF_ACQUIRE(&kprof_events.stops);

        /*
         * Check `head` and the mode again: a reset or a start may have come since the ring was
         * found full.
         */
        if (KPROF_PEEK(&timeline->head) >= 0 && !(KPROF_PEEK(&arena->mode) & KPROF_OVERWRITE))
            KPROF_SWAP_IF(&kprof_events.stops, &stops, stops | 1);
    }
}

/*
 * Whether the slot that we took at `head` is no longer ours: while we were preempted, other writers
 * came round the ring to it, or the ring was reset.
 */
KPROF_INLINE int was_lapped(struct kprof_timeline *timeline, kprof_u32 tag, __INTPTR_TYPE__ head)
{
    kprof_u32 tag_now = KPROF_ACQUIRE(&timeline->tag);
    __INTPTR_TYPE__ now = KPROF_PEEK(&timeline->head);

    return tag_now != tag &&
           (tag_now != kprof_tag_after(tag, 1) || (now > head && now < KPROF_HEAD_TURNING));
}

static KPROF_UNTRACED int try_put(struct kprof_arena *arena, struct kprof_timeline *timeline,
                                  unsigned count, kprof_u32 word, kprof_u32 value)
{
    kprof_u32 tag = KPROF_ACQUIRE(&timeline->tag);
    __INTPTR_TYPE__ head = KPROF_ACQUIRE(&timeline->head);
    kprof_u32 old_epoch = KPROF_PEEK(&timeline->epoch), epoch;
    kprof_u32 old_thread = KPROF_PEEK(&timeline->traced_thread);
    kprof_u32 thread = KPROF_PEEK(&timeline->thread), start = KPROF_PEEK(&kprof_events.start);
    kprof_u64 now = kprof_cycles();
    unsigned loss_slot = 0;
    struct batch batch;

    if (timeline != kprof_this_timeline(arena) || tag != KPROF_PEEK(&timeline->tag))
        return 0;
    epoch = (kprof_u32)(now >> 32);
    batch.count = 0;
    batch.origin = kprof_ring_origin(arena);
    batch.time = (kprof_u32)now;
    if (epoch != old_epoch) {
        batch_add(&batch, old_epoch, batch.origin + KPROF_CODE(KPROF_CODE_EPOCH, 0));
        batch_add_value(&batch, epoch);
    }
    if (has_untold_loss(arena, timeline)) {
        batch_add(&batch, batch.time, batch.origin + KPROF_CODE(KPROF_CODE_TRAP, KPROF_TRAP_LOST));
        loss_slot = batch.count;
        batch_add_value(&batch, 0);
    }
    if (start != KPROF_PEEK(&timeline->start))
        batch_add(&batch, batch.time,
                  batch.origin + KPROF_CODE(KPROF_CODE_START, start & KPROF_SMALL_MAX));
    if (thread != old_thread) {
        batch_add_thread(&batch, KPROF_CODE_OUT, old_thread);
        batch_add_thread(&batch, KPROF_CODE_IN, thread);
    }
    if (count > 0)
        batch_add(&batch, batch.time, word);
    if (count > 1)
        batch_add_value(&batch, value);

    /*
     * Drop the event if the stream has not freed enough slots. After a loss, wait until half the
     * ring is free, so that a slow link gives long, unbroken stretches.
     */
    if (kprof_rings_drain(arena) && head < KPROF_HEAD_TURNING &&
        unused_slots(arena, timeline, head, tag) <=
            (loss_slot ? arena->ring_slots / 2 : batch.count)) {
        if (head != KPROF_PEEK(&timeline->head) || tag != KPROF_PEEK(&timeline->tag))
            return 0;
        drop_event(timeline);
        return 1;
    }
    if (head > -SLOT_BYTES * (__INTPTR_TYPE__)batch.count) {
        make_room(arena, timeline, head, tag);
        return 0;
    }
    if (!KPROF_SWAP_IF(&timeline->head, &head, head + SLOT_BYTES * (__INTPTR_TYPE__)batch.count))
        return 0;
    if (KPROF_DRAINS && loss_slot)
        batch.slots[loss_slot].time = take_untold_loss(timeline);
    for (unsigned index = 0; index < batch.count; index++, head += SLOT_BYTES) {
        if (was_lapped(timeline, tag, head))
            return 1;
        KPROF_PUBLISH(&kprof_ring_slot(timeline, head)->time, batch.slots[index].time);
        KPROF_PUBLISH(&kprof_ring_slot(timeline, head)->word, batch.slots[index].word ^ tag);
    }

    /* Until here, an interrupt records these changes again, which does no harm. */
    if (epoch != old_epoch)
        KPROF_SWAP_IF(&timeline->epoch, &old_epoch, epoch);
    if (thread != old_thread)
        KPROF_SWAP_IF(&timeline->traced_thread, &old_thread, thread);
    KPROF_POKE(&timeline->start, start);
    KPROF_POKE(&timeline->key, kprof_timeline_key(timeline, epoch));
    return 1;
}

KPROF_INLINE int try_quickly(struct kprof_arena *arena, kprof_u32 word)
{
    struct kprof_timeline *timeline = kprof_this_timeline(arena);
    __INTPTR_TYPE__ head;
    kprof_u64 now;

    if (!timeline || KPROF_PEEK(&kprof_events.stops) % 2)
        return 0;
    head = KPROF_ACQUIRE(&timeline->head);
    if (kprof_rings_drain(arena) &&
        (has_untold_loss(arena, timeline) ||
         unused_slots(arena, timeline, head, KPROF_PEEK(&timeline->tag)) <= 1))
        return 0;
    now = kprof_glance();
    return kprof_ring_put_quickly(
        timeline, head, kprof_timeline_key(kprof_this_timeline(arena), (kprof_u32)(now >> 32)),
        (kprof_u32)now, word);
}

KPROF_UNTRACED __attribute__((__used__)) void kprof_ring_put(unsigned count, kprof_u32 word,
                                                             kprof_u32 value)
{
    struct kprof_arena *arena = kprof_core.arena;
    struct kprof_timeline *timeline;

    if (!KPROF_SMALL && count == 1 && try_quickly(arena, word))
        return;
    do {
        timeline = kprof_this_timeline(arena);
        if (!timeline || KPROF_PEEK(&kprof_events.stops) % 2) {
            drop_event(timeline ? timeline : kprof_timeline_at(arena, 0));
            return;
        }
    } while (!try_put(arena, timeline, count, word, value));
}

KPROF_SENDS void kprof_ring_measure(struct kprof_arena *arena, struct kprof_timeline *timeline,
                                    struct kprof_ring_extent *extent)
{
    __INTPTR_TYPE__ head;

    /* The ring may turn meanwhile, and the head of one lap must not meet the tag of the next. */
    do {
        extent->tag = KPROF_ACQUIRE(&timeline->tag);
        extent->laps = KPROF_ACQUIRE(&timeline->laps);
        head = KPROF_ACQUIRE(&timeline->head);
    } while (extent->tag != KPROF_PEEK(&timeline->tag));
    extent->next = arena->ring_slots - (head < 0 ? (kprof_u32)(-head / SLOT_BYTES) : 0);
    if (head >= KPROF_HEAD_TURNING) {
        if ((extent->tag & 1) != (head >= 2 * (__INTPTR_TYPE__)KPROF_HEAD_TURNING))
            extent->tag = kprof_tag_after(extent->tag, 1);
        extent->next = 0;
    }
    /* The turn is counted a moment after it is made. */
    extent->laps += (extent->laps ^ extent->tag ^ 1) & 1;
}

KPROF_SENDS kprof_u64 kprof_ring_overwritten(struct kprof_arena *arena,
                                             const struct kprof_ring_extent *extent)
{
    return extent->laps ? (kprof_u64)(extent->laps - 1) * arena->ring_slots + extent->next : 0;
}

KPROF_SENDS int kprof_ring_is_retaken(struct kprof_arena *arena, struct kprof_timeline *timeline,
                                      const struct kprof_ring_extent *extent, kprof_u32 index)
{
    struct kprof_ring_extent now;

    kprof_ring_measure(arena, timeline, &now);
    return kprof_ring_overwritten(arena, &now) > kprof_ring_overwritten(arena, extent) + index;
}

void kprof_ring_clear(struct kprof_arena *arena, struct kprof_timeline *timeline)
{
    struct kprof_event *slots = kprof_ring_slot(timeline, kprof_first_head(arena));
    struct kprof_ring_extent extent;

    kprof_ring_measure(arena, timeline, &extent);
    for (kprof_u32 index = extent.laps ? arena->ring_slots : extent.next; index--;)
        KPROF_POKE(&slots[index].word, 0);
    kprof_count_take(&timeline->dropped);
#if KPROF_DRAINS
    struct kprof_drain *drain = kprof_drain_of(timeline);

    KPROF_POKE(&drain->told_of, 0);
    KPROF_POKE(&drain->tail, (KPROF_PEEK(&drain->tail) | (KPROF_TAIL_RESET - 1)) + 1);
#endif
    KPROF_POKE(&timeline->laps, 0);
    KPROF_POKE(&timeline->tag, kprof_tag_after(extent.tag, extent.tag & 1 ? 2 : 3));
    KPROF_PUBLISH(&timeline->head, kprof_first_head(arena));
    if (KPROF_DRAINS)
        KPROF_ADD_AFTER(&kprof_drain_of(timeline)->clearings, 1);
}

kprof_u64 kprof_ring_slots_used(struct kprof_arena *arena)
{
    kprof_u64 used = 0;

    for (unsigned cpu = 0; cpu < arena->timelines.count; cpu++) {
        struct kprof_ring_extent extent;

        kprof_ring_measure(arena, kprof_timeline_at(arena, cpu), &extent);
        used += extent.laps ? arena->ring_slots : extent.next;
    }
    return used;
}

#endif

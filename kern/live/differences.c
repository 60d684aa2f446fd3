/* Sends what each count has gained. A count's *note* is how much of it has been sent so far. */
#include "../arena/images.h"
#include "../arena/measure_layout.h"
#include "live.h"

#if KPROF_WITH_STREAM

/* The size of an arc's item, the largest but for those of measures. */
#define ITEM_BYTES_MAX \
    (1 + 2 * (KPROF_SMALL_BYTES_MAX + KPROF_OFFSET_BYTES_MAX) + KPROF_NUMBER_BYTES_MAX)

/* A sender returns 0 if the slot's key cannot be seen yet, which leaves it for the next round. */

KPROF_INLINE int send_counter(struct kprof_live_state *live, unsigned cpu, unsigned id,
                              kprof_u64 gain)
{
    kprof_dump_pair(&live->stream, KPROF_RECORD_COUNTERS, cpu, id, gain);
    if (id <= KPROF_CALLS_OUTSIDE)
        live->totals[id < KPROF_TICK_COUNTERS ? KPROF_TOTAL_TICKS : KPROF_TOTAL_CALLS] += gain;
    return 1;
}

static KPROF_UNTRACED int send_entry(struct kprof_live_state *live, const void *item,
                                     kprof_u64 gain)
{
    struct kprof_arena *arena = live->arena;
    struct kprof_entry entry;
    struct kprof_live place;

    kprof_zero(&entry, sizeof entry);
    place.count = 0; /* nothing is taken */
    if (live->kind == KPROF_SERIES_SAMPLES) {
        kprof_u32 key = KPROF_PEEK(&((const struct kprof_sample_slot *)item)->key);

        if (!key)
            return 0;
        entry.record = KPROF_RECORD_SAMPLES;
        entry.cpu = (kprof_u16)live->table;
        entry.image = (kprof_u16)kprof_locate(arena, kprof_address_of(arena, key), &entry.offset);
    } else if (KPROF_WITH_MODULES && live->kind == KPROF_SERIES_RETIRED) {
        for (unsigned byte = 0; byte < sizeof entry; byte++)
            ((volatile char *)&entry)[byte] = ((const char *)item)[byte]; /* no call to memcpy */
    } else if (KPROF_WITH_ARCS) {
        if (!kprof_arc_decode(&kprof_arc_table_at(arena, live->table)->arcs[live->index],
                              (uintfptr_t)arena->lowest_text, &place.site, &place.pc))
            return 0;
        entry.record = KPROF_RECORD_ARCS;
        entry.cpu = (kprof_u16)kprof_cpu_of_arc_table(arena, live->table);
        kprof_resolve_arc(arena, place.site, place.pc, &entry);
    }
    entry.count = gain;
    kprof_dump_entry(&live->stream, &entry, &place);
    live->totals[entry.record == KPROF_RECORD_ARCS ? KPROF_TOTAL_CALLS : KPROF_TOTAL_TICKS] += gain;
    return 1;
}

KPROF_INLINE int send_coarse(struct kprof_live_state *live, kprof_u64 gain)
{
    kprof_u32 image = 0, bin = live->index;

    for (; bin >= live->arena->coarse_bins; bin -= live->arena->coarse_bins)
        image++;
    kprof_dump_coarse_bin(&live->stream, live->arena, live->table, image, bin, gain);
    live->totals[KPROF_TOTAL_TICKS] += gain;
    return 1;
}

KPROF_INLINE int send_thread_ticks(struct kprof_live_state *live,
                                   const struct kprof_thread_slot *slot, kprof_u64 gain)
{
    kprof_u32 thread = KPROF_PEEK(&slot->thread);

    if (!thread && live->index != live->arena->thread_ticks.count - 1)
        return 0;
    kprof_stream_item(&live->stream, KPROF_RECORD_THREAD_TICKS, KPROF_ANY_CPU, ITEM_BYTES_MAX);
    kprof_stream_word(&live->stream, thread);
    kprof_stream_number(&live->stream, gain);
    return 1;
}

KPROF_INLINE int send_stack_ticks(struct kprof_live_state *live, const struct kprof_node *node,
                                  kprof_u64 gain)
{
    kprof_u32 link = KPROF_ACQUIRE(&node->link);

    if (KPROF_SMALL_STACKS ? !kprof_counts_in_frame(link)
                           : KPROF_LINK_KIND(link) != KPROF_FRAME_COUNT)
        return 0;
    kprof_stream_item(&live->stream, KPROF_RECORD_STACK_TICKS, live->table, ITEM_BYTES_MAX);
    kprof_dump_frame_and_thread(
        &live->stream, kprof_item(live->arena, &live->arena->stacks, live->table), live->index + 1);
    kprof_stream_number(&live->stream, gain);
    live->totals[KPROF_TOTAL_TICKS] += gain;
    return 1;
}

#if KPROF_WITH_MEASURES
/* The histograms are in order of CPU, and then of measure. */
KPROF_INLINE unsigned measure_of_histogram(const struct kprof_live_state *live, unsigned *cpu)
{
    unsigned measure = live->table;

    for (*cpu = 0; measure >= live->arena->measures.count; ++*cpu)
        measure -= live->arena->measures.count;
    return measure + 1;
}

/*
 * Returns 0 if the packet is full. The slot knows only its greatest bill ever, but none of this
 * round's can exceed their sum.
 */
KPROF_INLINE int send_bills(struct kprof_live_state *live, const struct kprof_bill_slot *slot,
                            kprof_u64 *notes)
{
    kprof_u64 count = kprof_count_read(&slot->count) - notes[0];
    kprof_u64 sum = kprof_count_read(&slot->sum) - notes[1], max;
    kprof_u32 link = KPROF_ACQUIRE(&slot->link), where = KPROF_FROM_UNPLACED;
    unsigned cpu = live->table;

    if (!(count | sum))
        return 1;
    if (!kprof_packet_has_room(live, KPROF_BILLS_BYTES_MAX))
        return 0;
    if (live->kind == KPROF_SERIES_UNPLACED)
        link = KPROF_BILL_LINK(measure_of_histogram(live, &cpu), KPROF_AT_ORIGIN);
    else
        where = slot->where;
    if (!KPROF_BILL_MEASURE(link) ||
        (KPROF_BILL_FORM(link) == KPROF_AT_NODE && where - 1 >= live->arena->stack_slots))
        return 1;
    KPROF_FENCE();
    max = kprof_decode_max(live->arena, KPROF_PEEK(&slot->max));
    kprof_dump_bill_key(&live->stream, live->arena, cpu, slot, link, where);
    kprof_stream_number(&live->stream, count);
    kprof_stream_number(&live->stream, sum);
    kprof_stream_number(&live->stream, max < sum ? max : sum);
    notes[0] += count;
    notes[1] += sum;
    live->totals[KPROF_TOTAL_BILLS] += count;
    return 1;
}

KPROF_INLINE int send_bucket(struct kprof_live_state *live, kprof_u64 gain)
{
    unsigned cpu;

    kprof_dump_bucket(&live->stream, live->arena, measure_of_histogram(live, &cpu), live->index);
    kprof_stream_number(&live->stream, gain);
    return 1;
}
#else
#define send_bills(live, slot, notes) 1
#define send_bucket(live, gain) 1
#endif

static KPROF_UNTRACED int send_gain(struct kprof_live_state *live, const void *item, kprof_u64 gain)
{
    unsigned cpu = live->table, id = live->index;

    switch (live->kind) {
    case KPROF_SERIES_THREAD_TICKS:
        return KPROF_WITH_THREADS && send_thread_ticks(live, item, gain);
    case KPROF_SERIES_COARSE:
        return send_coarse(live, gain);
    case KPROF_SERIES_STACK_TICKS:
        return KPROF_WITH_STACKS && send_stack_ticks(live, item, gain);
    case KPROF_SERIES_BUCKETS:
        return send_bucket(live, gain);
    case KPROF_SERIES_TICKS:
        id = id < KPROF_TICK_COUNTERS ? id : KPROF_STACKS_DROPPED;
        break;
    case KPROF_SERIES_ARC_LOSSES:
        cpu = kprof_cpu_of_arc_table(live->arena, cpu);
        id += KPROF_CALLS_DROPPED;
        break;
    case KPROF_SERIES_BILL_LOSSES:
        id += KPROF_FIRST_BILL_LOSS;
        break;
    case KPROF_SERIES_DROPPED_EVENTS:
        id = KPROF_EVENTS_DROPPED;
        break;
    case KPROF_SERIES_ARENA_LOSSES:
        cpu = KPROF_ANY_CPU;
        id += KPROF_CYCLES_WENT_BACK;
        break;
    default:
        return send_entry(live, item, gain);
    }
    return send_counter(live, cpu, id, gain);
}

KPROF_INLINE kprof_u64 gain_of(unsigned kind, const void *item, const void *note,
                               kprof_u32 note_bytes)
{
    if (note_bytes == 4)
        return (kprof_u32)((kind == KPROF_SERIES_ARENA_LOSSES ? KPROF_PEEK((const kprof_u32 *)item)
                                                              : kprof_count_low(item)) -
                           *(const kprof_u32 *)note);
    return (KPROF_WITH_MODULES && kind == KPROF_SERIES_RETIRED
                ? ((const struct kprof_entry *)item)->count
                : kprof_count_read(item)) -
           *(const kprof_u64 *)note;
}

/*
 * Finds the next count that differs from its note. Most do not, so this is where the time goes, and
 * it compares only low halves. A gain of exactly 2^32 therefore waits for a further gain, or for a
 * round that checks every count in full (`tells_all`).
 */
KPROF_INLINE kprof_u32 skip_unchanged(const struct kprof_series *series, kprof_u32 index,
                                      kprof_u32 end)
{
    typedef kprof_u32 __attribute__((__may_alias__)) any_word;
    kprof_size stride = series->stride, note_bytes = series->note_bytes;
    const char *item = series->first + index * stride;
    const char *note = series->notes + index * note_bytes +
                       (note_bytes > 4 && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 4 : 0);

    for (; index < end &&
           kprof_count_low((const void *)item) == *(const any_word *)(const void *)note;
         index++) {
        item += stride;
        note += note_bytes;
    }
    return index;
}

/* Returns 0 if the packet is full. */
KPROF_INLINE int send_item(struct kprof_live_state *live, const struct kprof_series *series)
{
    const void *item = series->first + (kprof_size)live->index * series->stride;
    void *note = series->notes + (kprof_size)live->index * series->note_bytes;
    kprof_u64 gain;

    if (KPROF_WITH_MEASURES && series->note_bytes > 8)
        return send_bills(live, item, note);
    if (!(gain = gain_of(live->kind, item, note, series->note_bytes)))
        return 1;
    if (!kprof_packet_has_room(live,
                               KPROF_WITH_MEASURES ? 3 * KPROF_NUMBER_BYTES_MAX : ITEM_BYTES_MAX))
        return 0;
    if (!send_gain(live, item, gain))
        return 1;
    if (series->note_bytes == 4)
        *(kprof_u32 *)note += (kprof_u32)gain;
    else
        *(kprof_u64 *)note += gain;
    return 1;
}

KPROF_UNTRACED enum kprof_progress kprof_send_differences(struct kprof_live_state *live,
                                                          const struct kprof_series *series)
{
    int skips = !live->tells_all && live->kind != KPROF_SERIES_RETIRED &&
                live->kind != KPROF_SERIES_ARENA_LOSSES;
    kprof_u32 items = series->items;

    if (KPROF_WITH_STACKS && live->kind == KPROF_SERIES_STACK_TICKS)
        items = KPROF_PEEK(
            &((struct kprof_tree *)kprof_item(live->arena, &live->arena->stacks, live->table))
                 ->used);
    while (live->index < items) {
        kprof_u32 from = live->index, end = items - from > (kprof_u32)live->budget
                                                ? from + (kprof_u32)live->budget
                                                : items;

        if (live->budget <= 0)
            return KPROF_WALK_TIRED;
        if (skips)
            live->index = skip_unchanged(series, from, end);
        live->budget -= (int)(live->index - from) + KPROF_ITEM_WORK;
        if (live->index == end)
            continue;
        if (!send_item(live, series))
            return KPROF_WALK_FULL;
        live->index++;
    }
    return KPROF_WALK_DONE;
}

#endif

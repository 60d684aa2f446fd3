/* Where each series and its notes lie. */
#include "series.h"
#include "../divide.h"
#include "measure_layout.h"
#include "ring_layout.h"

#if KPROF_WITH_STREAM

#define COUNT_BYTES ((kprof_u32)sizeof(struct kprof_count))

/* 32 bits do where RAM is scarce and no count can rise by 2^32 between two rounds. */
#define SLOW_COUNT_NOTE_BYTES (KPROF_SMALL_STACKS ? 4 : 8)

KPROF_STATIC_ASSERT(losses_adjoin,
                    __builtin_offsetof(struct kprof_arena, images_refused) ==
                        __builtin_offsetof(struct kprof_arena, cycles_went_back) + 8);

/* In each item of the array, from `offset` on, there is a table of `items`. */
static KPROF_UNTRACED void in_each(struct kprof_series *series, struct kprof_arena *arena,
                                   const struct kprof_array *array, unsigned table,
                                   kprof_size offset, kprof_u32 items)
{
    series->tables = array->count;
    series->items = items;
    series->first = (char *)kprof_item(arena, array, table) + offset;
}

static KPROF_UNTRACED void all_of(struct kprof_series *series, struct kprof_arena *arena,
                                  const struct kprof_array *array, kprof_u32 note_bytes)
{
    in_each(series, arena, array, 0, 0, array->count);
    series->tables = 1;
    series->stride = array->stride;
    series->note_bytes = note_bytes;
}

#define IN_EACH(array, type, field, items) \
    in_each(series, arena, &arena->array, table, __builtin_offsetof(struct type, field), items)

KPROF_INLINE void shape_measures(KPROF_UNUSED struct kprof_series *series,
                                 KPROF_UNUSED struct kprof_arena *arena, KPROF_UNUSED unsigned kind,
                                 KPROF_UNUSED unsigned table)
{
#if KPROF_WITH_MEASURES
    if (kind == KPROF_SERIES_BILL_LOSSES) {
        IN_EACH(bills, kprof_bill_table, losses, KPROF_BILL_LOSSES);
    } else if (kind == KPROF_SERIES_BILLS || kind == KPROF_SERIES_UNPLACED) {
        if (kind == KPROF_SERIES_BILLS)
            IN_EACH(bills, kprof_bill_table, slots, arena->bill_slots);
        else
            IN_EACH(histograms, kprof_histogram, unplaced, 1);
        series->stride = sizeof(struct kprof_bill_slot);
        series->note_bytes = 2 * COUNT_BYTES;
    } else if (kind == KPROF_SERIES_BUCKETS) {
        IN_EACH(histograms, kprof_histogram, buckets, KPROF_BUCKETS(arena->histogram_bits));
        series->note_bytes = SLOW_COUNT_NOTE_BYTES;
    } else if (kind == KPROF_SERIES_MEASURES || kind == KPROF_SERIES_KEY_NAMES) {
        all_of(series, arena, kind == KPROF_SERIES_MEASURES ? &arena->measures : &arena->key_names,
               4);
    }
#endif
}

KPROF_INLINE void shape_stacks(struct kprof_series *series, struct kprof_arena *arena,
                               unsigned kind, unsigned table)
{
    if (kind == KPROF_SERIES_STACK_TICKS) {
        IN_EACH(stacks, kprof_tree, nodes, arena->stack_slots);
        series->stride = sizeof(struct kprof_node);
        series->note_bytes = SLOW_COUNT_NOTE_BYTES;
    } else if (kind == KPROF_SERIES_FRAMES) {
        IN_EACH(stacks, kprof_tree, used, 1);
    } else if (kind == KPROF_SERIES_PROGRAMS || kind == KPROF_SERIES_PROCESSES) {
        all_of(series, arena, kind == KPROF_SERIES_PROGRAMS ? &arena->programs : &arena->processes,
               4);
    }
}

KPROF_INLINE void shape_trace(struct kprof_series *series, struct kprof_arena *arena, unsigned kind,
                              unsigned table)
{
    if (kind == KPROF_SERIES_DRAINS || kind == KPROF_SERIES_DROPPED_EVENTS ||
        kind == KPROF_SERIES_RINGS) {
        IN_EACH(timelines, kprof_timeline, dropped, 1);
        series->note_bytes = kind == KPROF_SERIES_RINGS    ? KPROF_RING_NOTE_BYTES
                             : kind == KPROF_SERIES_DRAINS ? sizeof(struct kprof_drain)
                                                           : COUNT_BYTES;
    } else if (kind == KPROF_SERIES_LABELS) {
        all_of(series, arena, &arena->labels, 4);
    }
}

/* All but `notes`. It reads only the arena's header, so it also serves while that is a plan. */
static KPROF_UNTRACED void shape_series(struct kprof_series *series, struct kprof_arena *arena,
                                        unsigned kind, unsigned table)
{
    series->first = 0;
    series->tables = series->items = 0;
    series->stride = series->note_bytes = COUNT_BYTES;
    if (kind == KPROF_SERIES_TICKS) {
        IN_EACH(cpus, kprof_cpu, counters, KPROF_TICK_COUNTERS + 1);
    } else if (kind == KPROF_SERIES_SAMPLES) {
        IN_EACH(cpus, kprof_cpu, samples, arena->sample_slots);
        series->stride = sizeof(struct kprof_sample_slot);
    } else if (kind == KPROF_SERIES_COARSE) {
        in_each(series, arena, &arena->coarse, table, 0, arena->images.count * arena->coarse_bins);
    } else if (KPROF_WITH_ARCS && kind == KPROF_SERIES_ARC_LOSSES) {
        IN_EACH(arc_tables, kprof_arc_table, dropped, 2);
    } else if (KPROF_WITH_ARCS && kind == KPROF_SERIES_ARCS) {
        IN_EACH(arc_tables, kprof_arc_table, arcs[0].calls, arena->arc_slots);
        series->stride = sizeof(struct kprof_arc);
    } else if (KPROF_WITH_MODULES && kind == KPROF_SERIES_RETIRED) {
        all_of(series, arena, &arena->retired, COUNT_BYTES);
    } else if (KPROF_WITH_THREADS && kind == KPROF_SERIES_THREAD_TICKS) {
        all_of(series, arena, &arena->thread_ticks, COUNT_BYTES);
    } else if (kind == KPROF_SERIES_IMAGES || kind == KPROF_SERIES_THREADS) {
        all_of(series, arena, kind == KPROF_SERIES_IMAGES ? &arena->images : &arena->threads, 4);
    } else if (kind == KPROF_SERIES_ARENA_LOSSES) {
        series->tables = 1;
        series->items = 3;
        series->stride = series->note_bytes = 4;
        series->first = (char *)&arena->cycles_went_back;
    }
    if (KPROF_WITH_STACKS)
        shape_stacks(series, arena, kind, table);
    if (KPROF_WITH_TRACE)
        shape_trace(series, arena, kind, table);
    shape_measures(series, arena, kind, table);
}

KPROF_INLINE kprof_u64 table_note_bytes(const struct kprof_series *series)
{
    return ((kprof_u64)series->items * series->note_bytes + 7) & ~(kprof_u64)7;
}

KPROF_UNTRACED kprof_u64 kprof_note_bytes_from(struct kprof_arena *arena, unsigned kind)
{
    struct kprof_series series;
    kprof_u64 bytes = 0;

    for (; kind < KPROF_SERIES_KINDS; kind++) {
        shape_series(&series, arena, kind, 0);
        bytes += series.tables * table_note_bytes(&series);
    }
    return bytes;
}

static kprof_u32 note_offsets[KPROF_SERIES_KINDS]; /* [I] */

void kprof_series_init(struct kprof_arena *arena)
{
    for (unsigned kind = 0; kind < KPROF_SERIES_KINDS; kind++)
        note_offsets[kind] = arena->bytes - (kprof_u32)kprof_note_bytes_from(arena, kind);
}

KPROF_UNTRACED void kprof_find_series(struct kprof_arena *arena, unsigned kind, unsigned table,
                                      struct kprof_series *series)
{
    shape_series(series, arena, kind, table);
    series->notes =
        (char *)arena + note_offsets[kind] + table * (kprof_size)table_note_bytes(series);
}

#if KPROF_WITH_MODULES
static kprof_u64 *note_of(struct kprof_arena *arena, const void *count)
{
    struct kprof_series series;

    for (unsigned kind = KPROF_SERIES_TICKS;; kind++) {
        for (unsigned table = 0;
             kprof_find_series(arena, kind, table, &series), table < series.tables; table++) {
            kprof_u64 distance = (uintfptr_t)count - (uintfptr_t)series.first;

            if (distance < (kprof_u64)series.items * series.stride)
                return (kprof_u64 *)(void *)series.notes + kprof_divide(&distance, series.stride);
        }
    }
}

void kprof_move_note(struct kprof_arena *arena, const void *from, const void *to)
{
    kprof_u64 *note = note_of(arena, from), sent = *note;

    *note = 0;
    *note_of(arena, to) += sent;
}
#endif

#endif

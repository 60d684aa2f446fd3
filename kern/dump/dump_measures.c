/* The records of measures. They come before the stacks, so that every node they name is there. */
#include "../measures/measures.h"
#include "dump.h"

#if KPROF_WITH_MEASURES

static KPROF_SENDS int has_run(struct kprof_arena *arena, unsigned measure)
{
    const struct kprof_measure_slot *slot;

    if (measure - 1 >= arena->measures.count)
        return 0;
    slot = kprof_item(arena, &arena->measures, measure - 1);
    return KPROF_PEEK(&slot->has_run) != 0;
}

KPROF_PART void kprof_dump_measure(struct kprof_stream *stream, struct kprof_arena *arena,
                                   unsigned measure)
{
    const struct kprof_measure_slot *slot = kprof_item(arena, &arena->measures, measure - 1);

    if (!has_run(arena, measure))
        return;
    kprof_stream_record(stream, KPROF_RECORD_MEASURE);
    kprof_stream_word(stream, measure);
    kprof_stream_word(stream, slot->flags | KPROF_MEASURE_BILLED);
    kprof_stream_number(stream, (slot->flags & (KPROF_MEASURE_CYCLES | KPROF_MEASURE_SAMPLED)) ==
                                        KPROF_MEASURE_CYCLES
                                    ? arena->cycles_hz
                                    : 0);
    kprof_stream_name(stream, slot->name);
    kprof_stream_name(stream, slot->unit);
    kprof_stream_name(stream, slot->key);
    kprof_stream_number(stream, kprof_image_at(arena, 0)->load_bias);
}

KPROF_INLINE uintfptr_t take_max(const struct kprof_stream *stream, struct kprof_bill_slot *slot)
{
    return KPROF_WITH_CONTROL && stream->takes && !stream->error
               ? __atomic_exchange_n(&slot->max, 0, __ATOMIC_RELAXED)
               : KPROF_PEEK(&slot->max);
}

KPROF_PART void kprof_dump_bill_key(struct kprof_stream *stream, struct kprof_arena *arena,
                                    unsigned cpu, const struct kprof_bill_slot *slot,
                                    kprof_u32 link, kprof_u32 where)
{
    unsigned form = KPROF_BILL_FORM(link);

    kprof_stream_item(stream, KPROF_RECORD_BILLS, cpu, KPROF_BILLS_BYTES_MAX);
    kprof_stream_word(stream, KPROF_BILL_MEASURE(link));
    if (KPROF_WITH_STACKS && form == KPROF_AT_NODE) {
        kprof_dump_frame_and_thread(stream, kprof_item(arena, &arena->stacks, cpu), where);
    } else {
        kprof_stream_word(stream, 0);
        kprof_stream_word(stream, form >= KPROF_AT_OFFSET ? form - KPROF_AT_OFFSET + 1 : 0);
        kprof_stream_word(stream, where);
    }
    kprof_stream_number(stream, slot->key);
}

static void dump_bills(struct kprof_stream *stream, struct kprof_arena *arena, unsigned cpu,
                       struct kprof_bill_slot *slot, kprof_u32 link, kprof_u32 where)
{
    kprof_u64 count = kprof_count_read(&slot->count), sum = kprof_count_read(&slot->sum);

    if (!(count | sum | KPROF_PEEK(&slot->max)))
        return;
    kprof_dump_bill_key(stream, arena, cpu, slot, link, where);
    kprof_stream_number(stream, kprof_stream_take(stream, &slot->count, count));
    kprof_stream_number(stream, kprof_stream_take(stream, &slot->sum, sum));
    kprof_stream_number(stream, kprof_decode_max(arena, take_max(stream, slot)));
}

/* It doubles by adding, since some CPUs would call libgcc for a wide shift. */
KPROF_PART void kprof_dump_bucket(struct kprof_stream *stream, const struct kprof_arena *arena,
                                  unsigned measure, kprof_u32 bucket)
{
    kprof_u32 per_doubling = 1u << arena->histogram_bits,
              doublings = bucket >> arena->histogram_bits;
    kprof_u64 least = doublings ? per_doubling + (bucket & (per_doubling - 1)) : bucket, width = 1;

    for (; doublings > 1; doublings--) {
        least += least;
        width += width;
    }
    kprof_stream_item(stream, KPROF_RECORD_HISTOGRAM, measure, 3 * KPROF_NUMBER_BYTES_MAX);
    kprof_stream_number(stream, least);
    kprof_stream_number(stream,
                        bucket == KPROF_BUCKETS(arena->histogram_bits) - 1 ? ~least : width - 1);
}

static void dump_histogram(struct kprof_stream *stream, struct kprof_arena *arena, unsigned cpu,
                           unsigned measure)
{
    struct kprof_histogram *histogram = kprof_histogram_at(arena, cpu, measure);

    dump_bills(stream, arena, cpu, &histogram->unplaced, KPROF_BILL_LINK(measure, KPROF_AT_ORIGIN),
               KPROF_FROM_UNPLACED);
    for (kprof_u32 bucket = 0; bucket < KPROF_BUCKETS(arena->histogram_bits); bucket++) {
        kprof_u64 count = kprof_count_read(&histogram->buckets[bucket]);

        if (count == 0)
            continue;
        kprof_dump_bucket(stream, arena, measure, bucket);
        kprof_stream_number(stream, kprof_stream_take(stream, &histogram->buckets[bucket], count));
    }
}

static void dump_bill_table(struct kprof_stream *stream, struct kprof_arena *arena, unsigned cpu)
{
    struct kprof_bill_table *table = kprof_bill_table_at(arena, cpu);

    for (unsigned loss = 0; loss < KPROF_BILL_LOSSES; loss++)
        kprof_dump_counter(stream, cpu, KPROF_FIRST_BILL_LOSS + loss, &table->losses[loss]);
    for (struct kprof_bill_slot *slot = table->slots; slot < table->slots + arena->bill_slots;
         slot++) {
        kprof_u32 link = KPROF_ACQUIRE(&slot->link);

        if (has_run(arena, KPROF_BILL_MEASURE(link)))
            dump_bills(stream, arena, cpu, slot, link, slot->where);
    }
    for (unsigned measure = 1; measure <= arena->measures.count; measure++)
        if (has_run(arena, measure))
            dump_histogram(stream, arena, cpu, measure);
}

void kprof_dump_measures(struct kprof_stream *stream, struct kprof_arena *arena)
{
    int has_any = 0;

    for (unsigned measure = 1; measure <= arena->measures.count; measure++) {
        kprof_dump_measure(stream, arena, measure);
        has_any |= has_run(arena, measure);
    }
    if (!has_any)
        return;
    for (unsigned cpu = 0; cpu < arena->bills.count; cpu++)
        dump_bill_table(stream, arena, cpu);
    kprof_dump_names(stream, arena, &arena->key_names, KPROF_RECORD_KEY_NAME, 0);
}

#endif

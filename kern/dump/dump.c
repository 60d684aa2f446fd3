/* Turns the arena into the records of docs/format.md. */
#include "dump.h"
#include "../counts/counts.h"
#include "../gcov/gcov.h"
#include "../modules/modules.h"

KPROF_PART void kprof_dump_system(struct kprof_stream *stream, struct kprof_arena *arena)
{
    kprof_stream_record(stream, KPROF_RECORD_SYSTEM);
    kprof_stream_word(stream, arena->machine);
    kprof_stream_word(stream, arena->word_bytes);
    kprof_stream_word(stream, arena->big_endian);
    kprof_stream_word(stream, kprof_cpu_count(arena));
    kprof_stream_word(stream, KPROF_PEEK(&arena->mode));
    kprof_stream_word(stream, KPROF_PEEK(&arena->rate_hz));
    if (KPROF_HAS_COUNTER || KPROF_SAMPLE_BYTES > 1) {
        kprof_stream_number(stream, arena->cycles_hz);
        kprof_stream_word(stream, arena->is_timed);
        kprof_stream_word(stream, arena->sample_span);
    }
}

/* Without the lock, the sampling time was not brought up to date, so it is left out. */
KPROF_INLINE void dump_run(struct kprof_stream *stream, struct kprof_arena *arena, int is_locked)
{
    kprof_dump_pair(stream, KPROF_RECORD_RUN, 0, KPROF_RUN_FLAGS, kprof_run_flags(arena));
    if (KPROF_WITH_DURATION && is_locked && arena->sampled_cycles) {
        kprof_dump_pair(stream, KPROF_RECORD_RUN, 0, KPROF_RUN_STARTS, arena->sampling_starts);
        kprof_dump_pair(stream, KPROF_RECORD_RUN, 0, KPROF_RUN_CYCLES, arena->sampled_cycles);
        kprof_dump_pair(stream, KPROF_RECORD_RUN, 0, KPROF_RUN_CYCLES_HZ, arena->cycles_hz);
    }
    if (KPROF_HAS_COUNTER)
        kprof_dump_pair(stream, KPROF_RECORD_RUN, 0, KPROF_RUN_CYCLES_MAX, arena->cycles_max);
}

KPROF_INLINE void dump_loss(struct kprof_stream *stream, unsigned id, kprof_u32 count)
{
    kprof_dump_pair(stream, KPROF_RECORD_COUNTERS, KPROF_ANY_CPU, id, count);
}

KPROF_PART void kprof_dump_kernel_image(struct kprof_stream *stream, struct kprof_arena *arena,
                                        unsigned index)
{
    const struct kprof_image_slot *image = kprof_image_at(arena, index);

    if (KPROF_WITH_MODULES && image->state == KPROF_SLOT_FREE)
        return;
    kprof_dump_image(stream, image, index,
                     KPROF_WITH_MODULES && image->state == KPROF_SLOT_REMOVED ? KPROF_IMAGE_REMOVED
                                                                              : 0);
    if (KPROF_WITH_MODULES)
        kprof_dump_pair(stream, KPROF_RECORD_MARKERS, index, KPROF_MARKER_ELSEWHERE,
                        image->elsewhere);
    for (unsigned id = 0; index == 0 && id < KPROF_MARKERS; id++)
        kprof_dump_pair(stream, KPROF_RECORD_MARKERS, 0, id, arena->markers[id]);
}

/* No recorder writes to a retired entry, so a plain store can clear it. */
KPROF_INLINE kprof_u64 take_entry(struct kprof_stream *stream, struct kprof_entry *entry,
                                  const struct kprof_live *live)
{
    kprof_u64 count = entry->count;

    if (!KPROF_WITH_MODULES || live)
        return kprof_stream_take(stream, live->count, count);
    if (KPROF_WITH_CONTROL && stream->takes && !stream->error)
        entry->count = 0;
    return count;
}

KPROF_PART void kprof_dump_entry(void *context, struct kprof_entry *entry,
                                 const struct kprof_live *live)
{
    struct kprof_stream *stream = context;
    int is_arc = KPROF_WITH_ARCS && entry->record == KPROF_RECORD_ARCS;

    if (entry->count == 0)
        return;
    if ((KPROF_WITH_ARCS || KPROF_WITH_MODULES) && entry->image == KPROF_NO_IMAGE) {
        kprof_stream_item(stream, KPROF_RECORD_COUNTERS, entry->cpu,
                          KPROF_SMALL_BYTES_MAX + KPROF_NUMBER_BYTES_MAX);
        kprof_stream_word(stream, is_arc ? KPROF_CALLS_OUTSIDE : KPROF_TICKS_OUTSIDE);
        kprof_stream_number(stream, take_entry(stream, entry, live));
        return;
    }
    kprof_stream_item(stream, entry->record, entry->cpu,
                      (is_arc ? 1 + KPROF_SMALL_BYTES_MAX + KPROF_OFFSET_BYTES_MAX : 0) +
                          KPROF_SMALL_BYTES_MAX + KPROF_OFFSET_BYTES_MAX + KPROF_NUMBER_BYTES_MAX);
    if (is_arc) {
        kprof_stream_word(stream, entry->origin);
        kprof_stream_word(stream, entry->site_image);
        kprof_stream_word(stream, entry->site_offset);
    }
    kprof_stream_word(stream, entry->image);
    kprof_stream_word(stream, entry->offset);
    kprof_stream_number(stream, take_entry(stream, entry, live));
}

KPROF_PART void kprof_dump_coarse_bin(struct kprof_stream *stream, struct kprof_arena *arena,
                                      unsigned cpu, unsigned index, kprof_u32 bin, kprof_u64 ticks)
{
    const struct kprof_image_slot *image = kprof_image_at(arena, index);
    kprof_u32 offset = bin << image->coarse_shift;
    kprof_u32 bytes = 1u << image->coarse_shift;

    if (bin == arena->coarse_bins - 1 || bytes > image->text_bytes - offset)
        bytes = image->text_bytes - offset;
    kprof_stream_item(stream, KPROF_RECORD_COARSE, cpu,
                      KPROF_SMALL_BYTES_MAX + 2 * KPROF_OFFSET_BYTES_MAX + KPROF_NUMBER_BYTES_MAX);
    kprof_stream_word(stream, index);
    kprof_stream_word(stream, offset);
    kprof_stream_word(stream, bytes);
    kprof_stream_number(
        stream, kprof_stream_take(stream, kprof_coarse_bins(arena, cpu, index) + bin, ticks));
}

static void dump_coarse(struct kprof_stream *stream, struct kprof_arena *arena, unsigned cpu,
                        unsigned index)
{
    for (kprof_u32 bin = 0; bin < arena->coarse_bins; bin++) {
        kprof_u64 ticks = kprof_count_read(kprof_coarse_bins(arena, cpu, index) + bin);

        if (ticks)
            kprof_dump_coarse_bin(stream, arena, cpu, index, bin, ticks);
    }
}

static void dump_cpu(struct kprof_stream *stream, struct kprof_arena *arena, unsigned cpu)
{
    for (unsigned id = 0; id < KPROF_TICK_COUNTERS; id++)
        kprof_dump_counter(stream, cpu, id, &kprof_cpu_at(arena, cpu)->counters[id]);
    if (KPROF_WITH_STACKS)
        kprof_dump_counter(stream, cpu, KPROF_STACKS_DROPPED,
                           &kprof_cpu_at(arena, cpu)->stacks_dropped);
    kprof_samples_walk(arena, cpu, kprof_dump_entry, stream);
    for (unsigned image = 0; image < kprof_image_count(arena); image++)
        if (!KPROF_WITH_MODULES || kprof_image_at(arena, image)->state != KPROF_SLOT_FREE)
            dump_coarse(stream, arena, cpu, image);
}

static inline void dump_arc_table(struct kprof_stream *stream, struct kprof_arena *arena,
                                  unsigned index)
{
    struct kprof_arc_table *table = kprof_arc_table_at(arena, index);
    unsigned cpu = kprof_cpu_of_arc_table(arena, index);

    kprof_dump_counter(stream, cpu, KPROF_CALLS_DROPPED, &table->dropped);
    kprof_dump_counter(stream, cpu, KPROF_CALLS_OUTSIDE, &table->outside);
    kprof_arcs_walk(arena, index, kprof_dump_entry, stream);
}

int kprof_dump_arena(struct kprof_arena *arena, enum kprof_dump_kind kind, kprof_write_fn *write,
                     void *context)
{
    struct kprof_stream stream;

    kprof_stream_open(&stream, write, context);
    if (KPROF_WITH_CONTROL)
        stream.takes = kind == KPROF_DUMP_TAKE;
    kprof_dump_system(&stream, arena);
    for (unsigned image = 0; image < kprof_image_count(arena); image++)
        kprof_dump_kernel_image(&stream, arena, image);
    dump_run(&stream, arena, kind != KPROF_DUMP_UNLOCKED);
    dump_loss(&stream, KPROF_DUMPS_UNLOCKED, kind == KPROF_DUMP_UNLOCKED);
    if (KPROF_HAS_EVENTS || KPROF_WITH_MEASURES)
        dump_loss(&stream, KPROF_CYCLES_WENT_BACK, KPROF_PEEK(&arena->cycles_went_back));
    if (KPROF_WITH_TRACE)
        dump_loss(&stream, KPROF_TRACE_PAUSES, KPROF_PEEK(&arena->trace_pauses));
    if (KPROF_WITH_MODULES)
        dump_loss(&stream, KPROF_IMAGES_REFUSED, KPROF_PEEK(&arena->images_refused));
    kprof_dump_coverage(&stream, arena); /* early, so that little of the dump's own work is in it */
    kprof_dump_threads(&stream, arena);  /* before the samples, which they must not outnumber */
    for (unsigned cpu = 0; cpu < kprof_cpu_count(arena); cpu++)
        dump_cpu(&stream, arena, cpu);
    for (unsigned table = 0; KPROF_WITH_ARCS && table < arena->arc_tables.count; table++)
        dump_arc_table(&stream, arena, table);
    kprof_retired_walk(arena, kprof_dump_entry, &stream);
    kprof_dump_measures(&stream, arena);
    kprof_dump_stacks(&stream, arena);
    kprof_dump_trace(&stream, arena);
    /*
     * Repeat the system record and the kernel's image: the host can read nothing without them, and
     * a capture often misses the start.
     */
    kprof_dump_system(&stream, arena);
    kprof_dump_image(&stream, kprof_image_at(arena, 0), 0, 0);
    return kprof_stream_close(&stream);
}

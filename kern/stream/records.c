/* The records that several kinds of table write. */
#include "stream.h"

KPROF_STATIC_ASSERT(image_fits, 2 * KPROF_SMALL_BYTES_MAX + 2 * KPROF_NUMBER_BYTES_MAX +
                                        KPROF_OFFSET_BYTES_MAX + (1 + KPROF_NAME_MAX) +
                                        (1 + KPROF_BUILD_ID_MAX) <=
                                    KPROF_PAYLOAD_MAX);

KPROF_INLINE void begin_pair(struct kprof_stream *stream, unsigned kind, unsigned subject,
                             unsigned id)
{
    kprof_stream_item(stream, kind, subject, KPROF_SMALL_BYTES_MAX + KPROF_NUMBER_BYTES_MAX);
    kprof_stream_word(stream, id);
}

KPROF_SENDS void kprof_dump_pair(struct kprof_stream *stream, unsigned kind, unsigned subject,
                                 unsigned id, kprof_u64 value)
{
    if (value == 0)
        return;
    begin_pair(stream, kind, subject, id);
    kprof_stream_number(stream, value);
}

#if KPROF_WITH_CONTROL
void kprof_dump_counter(struct kprof_stream *stream, unsigned cpu, unsigned id,
                        struct kprof_count *count)
{
    kprof_u64 value = kprof_count_read(count);

    if (value == 0)
        return;
    begin_pair(stream, KPROF_RECORD_COUNTERS, cpu, id);
    kprof_stream_number(stream, kprof_stream_take(stream, count, value));
}
#endif

KPROF_SENDS void kprof_dump_image(struct kprof_stream *stream, const struct kprof_image_slot *image,
                                  unsigned number, unsigned flags)
{
    kprof_stream_record(stream, KPROF_RECORD_IMAGE);
    kprof_stream_word(stream, number);
    kprof_stream_word(stream, flags);
    kprof_stream_number(stream, image->text_start);
    kprof_stream_word(stream, image->text_bytes);
    kprof_stream_number(stream, image->load_bias);
    kprof_stream_name(stream, image->name);
    kprof_stream_string(stream, image->build_id, image->build_id_bytes);
    /* Those bytes are the checksum's length. */
    if (KPROF_WITH_CHECKSUM && number == 0 && !image->build_id_bytes &&
        (image->build_id[4] | image->build_id[5] | image->build_id[6]))
        kprof_stream_string(stream, image->build_id, KPROF_CHECKSUM_BYTES);
}

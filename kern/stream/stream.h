/* Frames the dump's records. It holds one record at a time, small enough for a kernel stack. */
#ifndef KPROF_STREAM_H
#define KPROF_STREAM_H

#include "../../include/kprof/kprof.h"
#include "../arena/arena.h"

#define KPROF_PAYLOAD_MAX 136

/* The longest encodings of an image number or other small value, an offset, and any number. */
#define KPROF_SMALL_BYTES_MAX 2
#define KPROF_OFFSET_BYTES_MAX 5
#define KPROF_NUMBER_BYTES_MAX 10

struct kprof_stream {
    kprof_write_fn *write;
    void *context;
    int error; /* after the first, nothing more is written */
    int takes; /* counts are zeroed as they are written; the caller sets it */
#if KPROF_WITH_STREAM
    int is_in_packet; /* so `write` gets bare payloads */
#endif
    kprof_u32 records;
    unsigned kind;    /* of the open record, or 0 */
    unsigned subject; /* the first number of an open list */
    unsigned used;    /* bytes of its payload */
    kprof_u8 record[KPROF_RECORD_HEAD_BYTES + KPROF_PAYLOAD_MAX + KPROF_RECORD_CHECK_BYTES];
};

KPROF_INLINE int kprof_is_in_packet(KPROF_UNUSED const struct kprof_stream *stream)
{
#if KPROF_WITH_STREAM
    return stream->is_in_packet;
#else
    return 0;
#endif
}

void kprof_stream_open(struct kprof_stream *stream, kprof_write_fn *write, void *context);

/* Starts a record. Its fields must fit in KPROF_PAYLOAD_MAX bytes. */
void kprof_stream_record(struct kprof_stream *stream, unsigned kind);

/*
 * Whether the open record should take another item of at most that many bytes. Damage in transit
 * loses whole records. So records begin short and grow with the number written, which keeps each a
 * small share of even a small dump.
 */
KPROF_INLINE int kprof_stream_has_room(const struct kprof_stream *stream, unsigned bytes)
{
    return stream->used <= stream->records && stream->used + bytes <= KPROF_PAYLOAD_MAX;
}

/*
 * Makes room for an item of at most that many bytes in a list about `subject`, a CPU or an image.
 * It continues the open record if it can.
 */
void kprof_stream_item(struct kprof_stream *stream, unsigned kind, unsigned subject,
                       unsigned bytes);

void kprof_stream_number(struct kprof_stream *stream, kprof_u64 number);
void kprof_stream_word(struct kprof_stream *stream, kprof_u32 number); /* a shorter call */
void kprof_stream_string(struct kprof_stream *stream, const void *bytes, unsigned length);
void kprof_stream_name(struct kprof_stream *stream, const char *name);

#if KPROF_WITH_STREAM
/* Puts a head before the payload, which lies that far into `record`, and a check behind it. */
void kprof_frame_record(kprof_u8 *record, unsigned kind, unsigned payload_bytes);
#endif

/* Writes the end mark. Returns 0 or KPROF_EWRITE. */
int kprof_stream_close(struct kprof_stream *stream);

/* records.c. One item of a list of markers or counters. Zero goes without saying. */
void kprof_dump_pair(struct kprof_stream *stream, unsigned kind, unsigned subject, unsigned id,
                     kprof_u64 value);

/*
 * What to write for a count that has just been read as `seen`, once its item has room. After an
 * error nothing more is taken, so the counts stay for another dump.
 */
KPROF_INLINE kprof_u64 kprof_stream_take(struct kprof_stream *stream, struct kprof_count *count,
                                         kprof_u64 seen)
{
    return KPROF_WITH_CONTROL && stream->takes && !stream->error ? kprof_count_take(count) : seen;
}

#if KPROF_WITH_CONTROL
/* records.c. One item of a COUNTERS record. */
void kprof_dump_counter(struct kprof_stream *stream, unsigned cpu, unsigned id,
                        struct kprof_count *count);
#else
KPROF_INLINE void kprof_dump_counter(struct kprof_stream *stream, unsigned cpu, unsigned id,
                                     struct kprof_count *count)
{
    kprof_dump_pair(stream, KPROF_RECORD_COUNTERS, cpu, id, kprof_count_read(count));
}
#endif

/* records.c. The record of the kernel, a module or a program. */
void kprof_dump_image(struct kprof_stream *stream, const struct kprof_image_slot *image,
                      unsigned number, unsigned flags);

#endif

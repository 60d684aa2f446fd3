#include "stream.h"

/* The CRC-32 of zlib and PNG: four bits at a time with a small table, or at -Os bit by bit. */
static KPROF_SENDS kprof_u32 stream_checksum(const kprof_u8 *bytes, unsigned length)
{
#define CRC_BIT(crc) ((crc) >> 1 ^ ((crc)&1 ? 0xedb88320u : 0))
#define CRC_NIBBLE(n) CRC_BIT(CRC_BIT(CRC_BIT(CRC_BIT(n))))
#define CRC_FOUR(n) CRC_NIBBLE(n), CRC_NIBBLE((n) + 1), CRC_NIBBLE((n) + 2), CRC_NIBBLE((n) + 3)
    static const kprof_u32 table[16] = {CRC_FOUR(0u), CRC_FOUR(4u), CRC_FOUR(8u), CRC_FOUR(12u)};
    kprof_u32 crc = 0xffffffffu;

    while (length--) {
        crc ^= *bytes++;
        for (unsigned bits = 0; bits < 8; bits += KPROF_SMALL ? 1 : 4)
            crc = KPROF_SMALL ? CRC_BIT(crc) : crc >> 4 ^ table[crc & 15];
    }
    return ~crc;
}

static KPROF_SENDS KPROF_NOINLINE void stream_store32(kprof_u8 *to, kprof_u32 value)
{
    for (unsigned byte = 0; byte < 4; byte++, value >>= 8)
        to[byte] = (kprof_u8)value;
}

static KPROF_SENDS void stream_write(struct kprof_stream *stream, const void *bytes,
                                     unsigned length)
{
    if (!stream->error && stream->write(stream->context, bytes, length) != 0)
        stream->error = KPROF_EWRITE;
}

#if KPROF_WITH_STREAM
KPROF_SENDS
#else
KPROF_INLINE
#endif
void kprof_frame_record(kprof_u8 *record, unsigned kind, unsigned payload_bytes)
{
    unsigned length = KPROF_RECORD_HEAD_BYTES + payload_bytes;

    stream_store32(record, kind | (kprof_u32)payload_bytes << 16);
    stream_store32(record + length, stream_checksum(record, length));
}

/* Writes the open record. The caller then opens another, or is done. */
static KPROF_SENDS void stream_flush(struct kprof_stream *stream)
{
    unsigned length = KPROF_RECORD_HEAD_BYTES + stream->used;

    if (stream->kind == 0)
        return;
    if (kprof_is_in_packet(stream)) {
        stream_write(stream, stream->record + KPROF_RECORD_HEAD_BYTES, stream->used);
        return;
    }
    kprof_frame_record(stream->record, stream->kind, stream->used);
    stream_write(stream, stream->record, length + KPROF_RECORD_CHECK_BYTES);
    stream->records++;
}

void kprof_stream_open(struct kprof_stream *stream, kprof_write_fn *write, void *context)
{
    KPROF_STATIC_ASSERT(version, KPROF_DUMP_VERSION == 1) __attribute__((__unused__));

    stream->write = write;
    stream->context = context;
#if KPROF_WITH_STREAM
    stream->is_in_packet = 0;
#endif
    stream->error = 0;
    stream->records = 0;
    stream->kind = 0;
    stream->used = 0;
    stream_write(stream, KPROF_DUMP_MAGIC "\1\0", KPROF_DUMP_MAGIC_BYTES + 2);
}

KPROF_SENDS void kprof_stream_record(struct kprof_stream *stream, unsigned kind)
{
    stream_flush(stream);
    stream->kind = kind;
    stream->used = 0;
}

KPROF_SENDS void kprof_stream_item(struct kprof_stream *stream, unsigned kind, unsigned subject,
                                   unsigned bytes)
{
    if (stream->kind == kind && stream->subject == subject && kprof_stream_has_room(stream, bytes))
        return;
    kprof_stream_record(stream, kind);
    stream->subject = subject;
    kprof_stream_word(stream, subject);
}

static KPROF_SENDS void stream_byte(struct kprof_stream *stream, kprof_u8 byte)
{
    stream->record[KPROF_RECORD_HEAD_BYTES + stream->used++] = byte;
}

KPROF_SENDS void kprof_stream_number(struct kprof_stream *stream, kprof_u64 number)
{
    for (; number >= 0x80; number >>= 7)
        stream_byte(stream, (kprof_u8)(number | 0x80));
    stream_byte(stream, (kprof_u8)number);
}

KPROF_SENDS KPROF_NOINLINE void kprof_stream_word(struct kprof_stream *stream, kprof_u32 number)
{
    kprof_stream_number(stream, number);
}

KPROF_SENDS void kprof_stream_string(struct kprof_stream *stream, const void *bytes,
                                     unsigned length)
{
    kprof_stream_word(stream, length);
    for (unsigned index = 0; index < length; index++)
        stream_byte(stream, ((const kprof_u8 *)bytes)[index]);
}

KPROF_SENDS void kprof_stream_name(struct kprof_stream *stream, const char *name)
{
    unsigned length = 0;

    while (length < KPROF_NAME_MAX && name[length])
        length++;
    kprof_stream_string(stream, name, length);
}

int kprof_stream_close(struct kprof_stream *stream)
{
    kprof_stream_record(stream, KPROF_RECORD_END);
    kprof_stream_word(stream, stream->records);
    stream_flush(stream);
    return stream->error;
}

/* A packet holds several records under one checksum, each with a byte of kind and one of length. */
#include "live.h"

#if KPROF_WITH_STREAM

#define INNER_HEAD_BYTES 2

static KPROF_UNTRACED int add_to_packet(void *context, const void *payload, kprof_size length)
{
    struct kprof_live_state *live = context;
    volatile kprof_u8 *to = live->packet + live->used; /* volatile: no call to memcpy */

    *to++ = (kprof_u8)live->stream.kind;
    *to++ = (kprof_u8)length;
    for (kprof_size byte = 0; byte < length; byte++)
        *to++ = ((const kprof_u8 *)payload)[byte];
    live->used += INNER_HEAD_BYTES + (unsigned)length;
    return 0;
}

static KPROF_UNTRACED void add_to_head(struct kprof_live_state *live, kprof_u32 number)
{
    for (; number >= 0x80; number >>= 7)
        live->packet[live->used++] = (kprof_u8)(number | 0x80);
    live->packet[live->used++] = (kprof_u8)number;
}

KPROF_UNTRACED void kprof_packets_restart(struct kprof_live_state *live)
{
    live->used = live->stream.kind = live->packets = 0;
    live->stream.write = add_to_packet;
    live->stream.context = live;
    live->stream.is_in_packet = 1;
    live->stream.records = KPROF_PAYLOAD_MAX; /* so that none is kept short */
}

/* The item may have to begin a record, and name its subject. */
KPROF_UNTRACED int kprof_packet_has_room(struct kprof_live_state *live, unsigned bytes)
{
    if (!live->used) {
        live->used = KPROF_RECORD_HEAD_BYTES;
        add_to_head(live, live->tag);
        add_to_head(live, live->packets++);
    }
    live->has_news = 1;
    if (live->stream.kind)
        bytes += INNER_HEAD_BYTES + live->stream.used;
    return live->used + INNER_HEAD_BYTES + KPROF_OFFSET_BYTES_MAX + bytes <=
           KPROF_PACKET_BYTES - KPROF_RECORD_CHECK_BYTES;
}

KPROF_UNTRACED unsigned kprof_packet_seal(struct kprof_live_state *live)
{
    unsigned length;

    kprof_stream_record(&live->stream, 0);
    length = live->used;
    live->used = 0;
    kprof_frame_record(live->packet, KPROF_PACKET_KIND, length - KPROF_RECORD_HEAD_BYTES);
    return length + KPROF_RECORD_CHECK_BYTES;
}

#endif

/* kprof_stream_text and kprof_stream_binary: packets go out as fast as the port takes them. */
#include "../stream/text.h"
#include "live.h"

#if KPROF_WITH_STREAM

static struct {
    kprof_u32 is_busy; /* [A] whoever sets it has the rest */
    struct kprof_live_state live;
    unsigned packet_bytes, packet_done;
    unsigned lines, line_bytes, line_done;
    char line[80];
} sender;

/* Returns whether all has gone. */
static KPROF_UNTRACED int offer_bytes(kprof_send_fn *send, const void *bytes, unsigned length,
                                      unsigned *done)
{
    if (*done < length) {
        kprof_size taken = send((const char *)bytes + *done, length - *done);

        *done += taken <= length - *done ? (unsigned)taken : 0; /* as -1 from write() is not */
    }
    return *done == length;
}

static KPROF_UNTRACED int offer_packet(kprof_send_fn *send)
{
    return offer_bytes(send, sender.live.packet, sender.packet_bytes, &sender.packet_done);
}

static KPROF_UNTRACED void add_to_line(int character)
{
    sender.line[sender.line_bytes++] = (char)character;
}

static KPROF_UNTRACED int offer_lines(kprof_send_fn *send)
{
    while (offer_bytes(send, sender.line, sender.line_bytes, &sender.line_done)) {
        struct kprof_text text;

        if (sender.packet_done == sender.packet_bytes)
            return 1;
        for (text.used = 0;
             text.used < KPROF_TEXT_LINE_BYTES && sender.packet_done < sender.packet_bytes;
             text.used++)
            ((volatile kprof_u8 *)text.bytes)[text.used] = sender.live.packet[sender.packet_done++];
        text.put = add_to_line;
        text.lines = sender.lines++;
        sender.line_bytes = sender.line_done = 0;
        kprof_text_stream_line(&text);
    }
    return 0;
}

KPROF_INLINE int make_packet(void)
{
    int state = kprof_lock_notes();

    if (state)
        return state;
    sender.packet_done = 0;
    sender.packet_bytes = kprof_advance_stream(&sender.live, &state);
    kprof_unlock_notes();
    return state;
}

static KPROF_UNTRACED int stream_through(kprof_send_fn *send, int (*offer)(kprof_send_fn *))
{
    kprof_u32 is_busy = 0;
    int state = KPROF_STREAM_BLOCKED;

    if (!send)
        return KPROF_EINVAL;
    if (!KPROF_ACQUIRE(&kprof_core.arena))
        return KPROF_ENOINIT;
    if (!KPROF_SWAP_IF(&sender.is_busy, &is_busy, 1))
        return KPROF_EBUSY;
    if (offer(send)) {
        state = make_packet();
        if (!offer(send))
            state = KPROF_STREAM_BLOCKED;
    }
    KPROF_PUBLISH(&sender.is_busy, 0);
    return state;
}

KPROF_UNTRACED int kprof_stream_text(kprof_send_fn *send)
{
    return stream_through(send, offer_lines);
}

KPROF_UNTRACED int kprof_stream_binary(kprof_send_fn *send)
{
    return stream_through(send, offer_packet);
}

#endif

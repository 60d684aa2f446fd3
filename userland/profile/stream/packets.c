/* Finds packets among other bytes, by their kind, length and checksum. */
#include <string.h>

#include "../dump/dump.h"
#include "stream.h"

#define FRAMING_BYTES (KPROF_RECORD_HEAD_BYTES + KPROF_RECORD_CHECK_BYTES)
#define FIRST_BYTE (KPROF_PACKET_KIND & 0xff)

static bool may_begin_packet(const uint8_t *bytes, size_t used)
{
    return bytes[0] == FIRST_BYTE && (used < 2 || bytes[1] == KPROF_PACKET_KIND >> 8) &&
           (used < 3 || bytes[2] <= KPROF_PACKET_BYTES - FRAMING_BYTES) && (used < 4 || !bytes[3]);
}

/* Leaves only what more bytes could make into a packet. */
static void take_packets(struct packet_finder *finder, struct stream_log *log, bool is_end)
{
    const struct dump_source source = {.bytes = finder->bytes, .length = finder->used};
    struct dump_cursor cursor = {.source = &source, .end = finder->used};

    while (cursor.offset < cursor.end) {
        struct record record;
        enum record_result result =
            may_begin_packet(finder->bytes + cursor.offset, (size_t)(cursor.end - cursor.offset))
                ? dump_next_record(&cursor, &record)
                : RECORD_DAMAGED;

        if (result == RECORD_READ)
            add_packet(log, record.fields);
        else if (result == RECORD_CUT && !is_end)
            break;
        else
            cursor.offset++;
    }
    finder->used -= (size_t)cursor.offset;
    memmove(finder->bytes, finder->bytes + cursor.offset, finder->used);
}

void find_packets(struct packet_finder *finder, struct stream_log *log, const uint8_t *bytes,
                  size_t length)
{
    const uint8_t *end = bytes + length;

    while (bytes < end &&
           (finder->used || (bytes = memchr(bytes, FIRST_BYTE, (size_t)(end - bytes))))) {
        size_t room = sizeof finder->bytes - finder->used;
        size_t taken = (size_t)(end - bytes) < room ? (size_t)(end - bytes) : room;

        memcpy(finder->bytes + finder->used, bytes, taken);
        finder->used += taken;
        bytes += taken;
        take_packets(finder, log, false);
    }
}

void find_last_packets(struct packet_finder *finder, struct stream_log *log)
{
    take_packets(finder, log, true);
}

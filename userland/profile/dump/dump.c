#include "dump.h"

#include <string.h>

#define WINDOW_BYTES 32768

/* What a search may spend on checksums that fail, in bytes. It keeps the work linear. */
#define VAIN_BYTES_AT_FIRST (1u << 22)
#define VAIN_BYTES_PER_BYTE 64
#define RESYNC_KIND_MAX 63

bool is_dump(const uint8_t *bytes, size_t length)
{
    return length >= KPROF_DUMP_MAGIC_BYTES &&
           memcmp(bytes, KPROF_DUMP_MAGIC, KPROF_DUMP_MAGIC_BYTES) == 0;
}

static uint32_t little_endian(const uint8_t *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

/* crc_tables[n][byte] is the remainder of that byte followed by n zero bytes. */
static uint32_t crc_tables[8][256];

static void fill_crc_tables(void)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t entry = byte;

        for (int zeros = 0; zeros < 8; zeros++) {
            for (int bit = 0; bit < 8; bit++)
                entry = entry >> 1 ^ (entry & 1 ? 0xedb88320u : 0);
            crc_tables[zeros][byte] = entry;
        }
    }
}

static uint32_t crc_of_word(uint32_t word, int zeros)
{
    return crc_tables[zeros + 3][word & 0xff] ^ crc_tables[zeros + 2][word >> 8 & 0xff] ^
           crc_tables[zeros + 1][word >> 16 & 0xff] ^ crc_tables[zeros][word >> 24];
}

/* zlib's crc32, which kgmon cannot link: it runs on systems that have only newlib. */
uint32_t dump_checksum(const uint8_t *bytes, size_t length)
{
    uint32_t crc = UINT32_MAX;

    if (!crc_tables[7][255])
        fill_crc_tables();
    for (; length >= 8; length -= 8, bytes += 8)
        crc = crc_of_word(crc ^ little_endian(bytes), 4) ^ crc_of_word(little_endian(bytes + 4), 0);
    while (length--)
        crc = crc >> 8 ^ crc_tables[0][(crc ^ *bytes++) & 0xff];
    return ~crc;
}

const uint8_t *dump_peek(struct dump_cursor *cursor, size_t bytes)
{
    const struct dump_source *source = cursor->source;
    uint64_t left = cursor->end - cursor->offset;

    if (!source->read_at)
        return source->bytes + source->start + cursor->offset;
    if (cursor->offset < cursor->window_offset ||
        cursor->offset + bytes > cursor->window_offset + cursor->window_bytes) {
        if (bytes < WINDOW_BYTES)
            bytes = left < WINDOW_BYTES ? (size_t)left : WINDOW_BYTES;
        if (bytes > cursor->window_room)
            cursor->window = reallocate(cursor->window, cursor->window_room = bytes, 1);
        cursor->window_offset = cursor->offset;
        cursor->window_bytes = 0;
        if (!source->read_at(source->fd, source->start + cursor->offset, cursor->window, bytes))
            return NULL;
        cursor->window_bytes = bytes;
    }
    return cursor->window + (cursor->offset - cursor->window_offset);
}

enum record_result dump_next_record(struct dump_cursor *cursor, struct record *record)
{
    uint64_t left = cursor->end - cursor->offset;
    size_t checked = KPROF_RECORD_HEAD_BYTES;
    const uint8_t *bytes;

    if (left < checked)
        return RECORD_CUT;
    bytes = dump_peek(cursor, checked);
    if (!bytes)
        return RECORD_UNREADABLE;
    checked += little_endian(bytes) >> 16;
    if (left < checked + KPROF_RECORD_CHECK_BYTES)
        return RECORD_CUT;
    bytes = dump_peek(cursor, checked + KPROF_RECORD_CHECK_BYTES);
    if (!bytes)
        return RECORD_UNREADABLE;
    if (!cursor->skips_checksums && dump_checksum(bytes, checked) != little_endian(bytes + checked))
        return RECORD_DAMAGED;
    *record = (struct record){.kind = little_endian(bytes) & 0xffff,
                              .offset = cursor->offset,
                              .end = cursor->offset + checked + KPROF_RECORD_CHECK_BYTES,
                              .fields = {bytes + KPROF_RECORD_HEAD_BYTES, bytes + checked, false}};
    cursor->offset = record->end;
    return RECORD_READ;
}

enum record_result dump_next_intact(struct dump_cursor *cursor, struct record *record)
{
    const size_t framing = KPROF_RECORD_HEAD_BYTES + KPROF_RECORD_CHECK_BYTES;

    for (bool is_lost = false; cursor->end - cursor->offset >= framing; cursor->offset++) {
        const uint8_t *head = dump_peek(cursor, KPROF_RECORD_HEAD_BYTES);
        uint32_t kind, length;
        bool is_likely;

        if (!head)
            return RECORD_UNREADABLE;
        kind = little_endian(head) & 0xffff;
        length = little_endian(head) >> 16;
        is_likely = !is_lost || (kind && kind <= RESYNC_KIND_MAX && length <= RESYNC_PAYLOAD_MAX);
        if (is_likely && cursor->checked_in_vain + length <=
                             VAIN_BYTES_AT_FIRST + VAIN_BYTES_PER_BYTE * cursor->offset) {
            enum record_result result = dump_next_record(cursor, record);

            if (result == RECORD_READ || result == RECORD_UNREADABLE)
                return result;
            cursor->checked_in_vain += result == RECORD_DAMAGED ? length : 0;
        }
        is_lost = true;
    }
    return RECORD_CUT;
}

void dump_cursor_free(struct dump_cursor *cursor)
{
    free(cursor->window);
}

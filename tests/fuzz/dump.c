/* Dumps. Most mutations keep the checksums right, to reach what lies behind them. */
#include <string.h>

#include "exercise.h"
#include "userland/profile/dump/dump.h"

#define FRAMING (KPROF_RECORD_HEAD_BYTES + KPROF_RECORD_CHECK_BYTES)

static size_t payload_bytes(const uint8_t *record)
{
    return record[2] + 256u * record[3];
}

/* Puts every checksum right. Returns the offset of one of the records, or 0 if there are none. */
static size_t seal(uint8_t *bytes, size_t length, unsigned seed)
{
    size_t picked = 0, count = 0;

    for (size_t at = DUMP_HEADER_BYTES;
         at + FRAMING <= length && at + FRAMING + payload_bytes(bytes + at) <= length;
         at += FRAMING + payload_bytes(bytes + at)) {
        size_t checked = KPROF_RECORD_HEAD_BYTES + payload_bytes(bytes + at);
        uint32_t checksum = dump_checksum(bytes + at, checked);

        for (size_t byte = 0; byte < KPROF_RECORD_CHECK_BYTES; byte++)
            bytes[at + checked + byte] = (uint8_t)(checksum >> 8 * byte);
        picked = (checksum ^ seed) % ++count == 0 ? at : picked;
    }
    return picked;
}

static size_t mutate_payload(uint8_t *record, size_t left, size_t spare)
{
    static uint8_t payload[RESYNC_PAYLOAD_MAX];
    uint8_t *start = record + KPROF_RECORD_HEAD_BYTES;
    size_t before = payload_bytes(record), after;
    size_t room = before + spare < sizeof payload ? before + spare : sizeof payload;

    if (before > room || !room)
        return left;
    memcpy(payload, start, before);
    after = LLVMFuzzerMutate(payload, before, room);
    memmove(start + after, start + before, left - KPROF_RECORD_HEAD_BYTES - before);
    memcpy(start, payload, after);
    record[2] = (uint8_t)after;
    record[3] = (uint8_t)(after >> 8);
    return left + after - before;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t room, unsigned seed)
{
    unsigned choice = seed % 8;
    size_t at = choice < 2 || length > room ? 0 : seal(bytes, length, seed / 8);

    length = at ? at + mutate_payload(bytes + at, length - at, room - length)
                : LLVMFuzzerMutate(bytes, length, room);
    if (choice)
        seal(bytes, length, 0);
    return length;
}

static const uint8_t *current;

static bool read_current(int fd, uint64_t offset, uint8_t *to, size_t bytes)
{
    (void)fd;
    memcpy(to, current + offset, bytes);
    return true;
}

/* Half of them are read through a window, as a large file is. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct dump_source source = {
        .length = length, .bytes = bytes, .read_at = length % 2 ? read_current : NULL};
    struct profile profile = {0};
    char *problem = NULL;
    enum read_result result;

    current = bytes;
    result = profile_read_source(&profile, &source, &problem);
    exercise(&profile, result, problem, hash_of(bytes, length));
    return 0;
}

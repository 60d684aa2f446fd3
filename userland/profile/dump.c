#include "dump.h"

#include <string.h>

bool is_dump(const uint8_t *bytes, size_t length)
{
    return length >= KPROF_DUMP_MAGIC_BYTES &&
           memcmp(bytes, KPROF_DUMP_MAGIC, KPROF_DUMP_MAGIC_BYTES) == 0;
}

/* zlib's crc32, which kgmon cannot link: it runs on systems that have only newlib. */
uint32_t dump_checksum(const uint8_t *bytes, size_t length)
{
    static uint32_t table[256];
    uint32_t crc = UINT32_MAX;

    for (uint32_t byte = 1; !table[255]; byte++) {
        uint32_t entry = byte;

        for (int bit = 0; bit < 8; bit++)
            entry = entry >> 1 ^ (entry & 1 ? 0xedb88320u : 0);
        table[byte] = entry;
    }
    while (length--)
        crc = crc >> 8 ^ table[(crc ^ *bytes++) & 0xff];
    return ~crc;
}

/* A module: `kbench module n` checksums n pages. */
#include "kernel.h"

static __attribute__((noipa)) uint32_t crc_page(const uint8_t *page, uint32_t crc)
{
    for (size_t index = 0; index < PAGE_BYTES; index++) {
        crc ^= page[index];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320u : 0);
    }
    return crc;
}

static long crc_run(long n)
{
    static uint8_t page[PAGE_BYTES];
    uint32_t crc = 1;

    for (long round = 0; round < n; round++)
        crc = crc_page(memset(page, 0, sizeof page), crc);
    return (long)(crc >> 1);
}

static void kprof_elsewhere(void)
{
}

const struct module module = {crc_run, kprof_elsewhere, MODULE_SITES};

#include "bulk.h"

#include <zlib.h>

void bulk_number(struct bulk *bulk, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        PUSH(bulk->bytes, (uint8_t)(number | 0x80));
    PUSH(bulk->bytes, (uint8_t)number);
}

void bulk_text(struct bulk *bulk, const char *text, size_t bytes)
{
    while (bytes--)
        PUSH(bulk->bytes, (uint8_t)*text++);
}

void bulk_place(struct bulk *bulk, struct json *json, const char *key)
{
    json_array(json, key);
    json_count(json, NULL, bulk->placed);
    json_count(json, NULL, bulk->bytes.count - bulk->placed);
    json_end(json);
    bulk->placed = bulk->bytes.count;
}

const char *bulk_write(FILE *file, const struct bulk *bulk)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uLongf length = compressBound(bulk->bytes.count);
    uint8_t *packed = allocate(length + 2, 1);
    int status = compress(packed, &length, bulk->bytes.items, bulk->bytes.count);

    for (size_t at = 0; status == Z_OK && at < length; at += 3) {
        unsigned group = (unsigned)(packed[at] << 16 | packed[at + 1] << 8 | packed[at + 2]);

        for (unsigned digit = 0; digit < 4; digit++)
            putc_unlocked(at + digit <= length ? digits[group >> (18 - 6 * digit) & 63] : '=',
                          file);
    }
    free(packed);
    return status == Z_OK ? NULL : zError(status);
}

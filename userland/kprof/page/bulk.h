/*
 * The bulk of a page: columns of numbers and long texts, compressed together. The page's JSON gives
 * the place of each, as [first byte, bytes]. A number has 7 bits in each byte, the lowest first.
 */
#ifndef BULK_H
#define BULK_H

#include "../../profile/memory.h"
#include "../base/json.h"

struct bulk {
    VECTOR(uint8_t) bytes;
    size_t placed; /* so many have their place in the JSON */
};

void bulk_number(struct bulk *bulk, uint64_t number);
void bulk_text(struct bulk *bulk, const char *text, size_t bytes);

/* Gives the place of all that was added since the last call. */
void bulk_place(struct bulk *bulk, struct json *json, const char *key);

/* Deflated, in base64. Returns null, or what went wrong. */
const char *bulk_write(FILE *file, const struct bulk *bulk);

/* A difference that may be negative, as a small number: 0, -1, 1, -2 become 0, 1, 2, 3. */
static inline uint64_t folded(uint64_t difference)
{
    return difference >> 63 ? ~(difference << 1) : difference << 1;
}

#define PUT_COLUMN(bulk, json, key, item, vector, number) \
    do {                                                  \
        EACH (item, vector)                               \
            bulk_number(bulk, number);                    \
        bulk_place(bulk, json, key);                      \
    } while (0)

#endif

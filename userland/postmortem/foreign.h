/* An arena in another CPU's byte order and word size. None of it is trusted. */
#ifndef FOREIGN_H
#define FOREIGN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "../../kern/arena/arena.h"

struct foreign {
    const uint8_t *bytes;
    bool big_endian, is_wide;
    struct kprof_arena header; /* in this CPU's byte order */
};

enum header_result {
    HEADER_USABLE,
    HEADER_UNUSABLE, /* *problem is a message to free */
    HEADER_ABSENT    /* the magic number stands there by chance */
};

/* header.c. If it is usable, every table that it names lies within the bytes. */
enum header_result read_header(struct foreign *foreign, const uint8_t *bytes, size_t available,
                               char **problem);

/* copy.c. Returns an arena to free, or null if the tables are damaged. */
struct kprof_arena *copy_arena(const struct foreign *foreign, kprof_u32 *sample_slots_used,
                               kprof_u32 *arc_slots_used);

static inline uint64_t foreign_number(const struct foreign *foreign, const uint8_t *at,
                                      unsigned bytes)
{
    uint64_t number = 0;

    for (unsigned byte = 0; byte < bytes; byte++)
        number = number << 8 | at[foreign->big_endian ? byte : bytes - 1 - byte];
    return number;
}

/* Sets to->field from the same field of the foreign struct at `from`. */
#define COPY_FIELD(foreign, to, from, field)                \
    ((to)->field = (__typeof__((to)->field))foreign_number( \
         foreign, (from) + ((const char *)&(to)->field - (const char *)(to)), sizeof(to)->field))

/* A 32-bit CPU may have stopped between a count's two words: see kern/count.h. */
static inline uint64_t foreign_count(const struct foreign *foreign, const uint8_t *at)
{
    uint32_t low = (uint32_t)foreign_number(foreign, at, 4);

    return foreign->is_wide ? foreign_number(foreign, at, 8)
                            : kprof_count_join(low, (uint32_t)foreign_number(foreign, at + 4, 4));
}

static inline size_t foreign_node_bytes(const struct foreign *foreign)
{
    return foreign->is_wide ? 24 : 16;
}

static inline const uint8_t *foreign_item(const struct foreign *foreign,
                                          const struct kprof_array *array, size_t index)
{
    return foreign->bytes + array->offset + index * array->stride;
}

#endif

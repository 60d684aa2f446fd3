/* An arena of another CPU, or of an earlier release. None of it is trusted. */
#ifndef FOREIGN_H
#define FOREIGN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "fields.h"

struct foreign {
    const uint8_t *bytes;
    unsigned layout;
    bool big_endian, is_wide;
    struct kprof_arena header; /* in this program's form */
};

/* One struct's list from fields.h. Zeroed, it stands for no struct, and takes no room. */
struct shape {
    const struct field *fields;
    size_t field_count;
    size_t host_bytes;
};

#define DECLARE_SHAPE(name) struct shape shape_of_##name(void);
ARENA_STRUCTS(DECLARE_SHAPE)
struct shape shape_of_count(void);

/* The size of that struct in the foreign arena. */
size_t foreign_bytes(const struct foreign *foreign, struct shape shape);

/* Fills this program's struct at `to`. A field that is newer than the arena becomes zero. */
void foreign_read(const struct foreign *foreign, struct shape shape, void *to, const uint8_t *from);

static inline const uint8_t *foreign_item(const struct foreign *foreign,
                                          const struct kprof_array *array, size_t index)
{
    return foreign->bytes + array->offset + index * array->stride;
}

#endif

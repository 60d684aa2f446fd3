/* Reads a foreign struct by its list in fields.h. */
#include "foreign.h"

#include <string.h>

_Static_assert(KPROF_WIDE, "the host must have 64-bit words");

#define KIND_NAME(kind, type, narrow_bytes, wide_bytes) KIND_##kind,
enum field_kind {
    FIELD_KINDS(KIND_NAME)
};

#define KIND_SIZES(kind, type, narrow_bytes, wide_bytes) {sizeof(type), {narrow_bytes, wide_bytes}},
static const struct {
    unsigned host;
    unsigned foreign[2]; /* by is_wide */
} kind_bytes[] = {FIELD_KINDS(KIND_SIZES)};

struct field {
    size_t host_offset;
    enum field_kind kind;
    unsigned count, layout;
};

#define ONE_ROW(name, kind, layout) {offsetof(host_struct, name), KIND_##kind, 1, layout},
/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is a member */
#define MANY_ROW(name, kind, first, count, layout) \
    {offsetof(host_struct, name[first]), KIND_##kind, count, layout},
/* NOLINTEND(bugprone-macro-parentheses) */
#define TABLE_ROW(name, layout) {offsetof(host_struct, name), KIND_U32, 3, layout},

#define DEFINE_SHAPE(name)                                                                  \
    struct shape shape_of_##name(void)                                                      \
    {                                                                                       \
        typedef struct kprof_##name host_struct;                                            \
        static const struct field fields[] = {FIELDS_##name(ONE_ROW, MANY_ROW, TABLE_ROW)}; \
                                                                                            \
        return (struct shape){fields, sizeof fields / sizeof *fields, sizeof(host_struct)}; \
    }
ARENA_STRUCTS(DEFINE_SHAPE)

struct shape shape_of_count(void)
{
    static const struct field count = {0, KIND_COUNT, 1, 1};

    return (struct shape){&count, 1, sizeof(struct kprof_count)};
}

static unsigned items_present(const struct foreign *foreign, const struct field *field)
{
    return field->layout <= foreign->layout ? field->count : 0;
}

size_t foreign_bytes(const struct foreign *foreign, struct shape shape)
{
    size_t bytes = 0, word_bytes = foreign->is_wide ? 8 : 4;

    for (size_t index = 0; index < shape.field_count; index++) {
        const struct field *field = &shape.fields[index];

        bytes += items_present(foreign, field) * kind_bytes[field->kind].foreign[foreign->is_wide];
    }
    return (bytes + word_bytes - 1) / word_bytes * word_bytes;
}

static uint64_t read_number(const struct foreign *foreign, const uint8_t *at, unsigned bytes)
{
    uint64_t number = 0;

    for (unsigned byte = 0; byte < bytes; byte++)
        number = number << 8 | at[foreign->big_endian ? byte : bytes - 1 - byte];
    return number;
}

static uint64_t read_value(const struct foreign *foreign, enum field_kind kind, const uint8_t *at)
{
    /* A 32-bit CPU may have stopped between a count's two words: see kern/count.h. */
    if (kind == KIND_COUNT && !foreign->is_wide)
        return kprof_count_join((uint32_t)read_number(foreign, at, 4),
                                (uint32_t)read_number(foreign, at + 4, 4));
    if (kind == KIND_PADDED_OFFSET && !foreign->is_wide)
        return (uint64_t)(int32_t)read_number(foreign, at, 4);
    return read_number(foreign, at, kind_bytes[kind].foreign[foreign->is_wide]);
}

static void store_value(uint8_t *to, unsigned bytes, uint64_t value)
{
    for (unsigned byte = 0; byte < bytes; byte++, value >>= 8)
        to[KPROF_BIG_ENDIAN ? bytes - 1 - byte : byte] = (uint8_t)value;
}

void foreign_read(const struct foreign *foreign, struct shape shape, void *to, const uint8_t *from)
{
    memset(to, 0, shape.host_bytes);
    for (size_t index = 0; index < shape.field_count; index++) {
        const struct field *field = &shape.fields[index];
        unsigned host_bytes = kind_bytes[field->kind].host;

        for (unsigned item = 0; item < items_present(foreign, field); item++) {
            store_value((uint8_t *)to + field->host_offset + item * host_bytes, host_bytes,
                        read_value(foreign, field->kind, from));
            from += kind_bytes[field->kind].foreign[foreign->is_wide];
        }
    }
}

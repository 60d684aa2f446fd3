/* The numbers and strings of a record's payload. */
#ifndef FIELDS_H
#define FIELDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A field that is cut short or out of range reads as 0 and sets `bad`, which stays set. */
struct fields {
    const uint8_t *next, *end;
    bool bad;
};

static inline uint64_t take_number(struct fields *fields)
{
    uint64_t number = 0;

    if (fields->next < fields->end && *fields->next < 0x80)
        return *fields->next++;
    for (unsigned shift = 0; shift < 64 && fields->next < fields->end; shift += 7) {
        uint8_t byte = *fields->next++;

        if (shift == 63 && byte > 1)
            break;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    fields->bad = true;
    return 0;
}

static inline uint32_t take_below(struct fields *fields, uint64_t limit)
{
    uint64_t number = take_number(fields);

    fields->bad |= number >= limit;
    return fields->bad ? 0 : (uint32_t)number;
}

static inline const uint8_t *take_string(struct fields *fields, unsigned longest, unsigned *length)
{
    *length = take_below(fields, longest + 1u);
    if (*length > (size_t)(fields->end - fields->next)) {
        fields->bad = true;
        *length = 0;
    }
    fields->next += *length;
    return fields->next - *length;
}

static inline bool has_more(const struct fields *fields)
{
    return !fields->bad && fields->next < fields->end;
}

#endif

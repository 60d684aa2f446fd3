/* Puts .gcda files back together from their pieces in a dump. */
#include <string.h>

#include "dump.h"

#define PATH_BYTES_MAX 4096

/* A piece of a file that has not begun starts a broken one, so that the loss is known. */
static struct gcda *gcda_numbered(struct profile *profile, uint64_t number)
{
    if (!profile->gcdas.count || profile->gcdas.items[profile->gcdas.count - 1].number != number)
        PUSH(profile->gcdas, (struct gcda){.number = number, .path = copy_text("", 0)});
    return &profile->gcdas.items[profile->gcdas.count - 1];
}

void read_gcda_path(struct profile *profile, struct fields *fields)
{
    uint64_t number = take_number(fields);
    uint32_t run = take_below(fields, 1u << 24), length = take_below(fields, PATH_BYTES_MAX);
    uint32_t offset = take_below(fields, length);
    unsigned bytes;
    const uint8_t *piece = take_string(fields, length - offset, &bytes);
    struct gcda *gcda;

    if (fields->bad)
        return;
    gcda = gcda_numbered(profile, number);
    gcda->run = run;
    gcda->has_path = false;
    if (strlen(gcda->path) == offset && !memchr(piece, 0, bytes)) {
        gcda->path = reallocate(gcda->path, offset + bytes + 1, 1);
        memcpy(gcda->path + offset, piece, bytes);
        gcda->path[offset + bytes] = 0;
        gcda->has_path = offset + bytes == length;
    }
}

void read_gcda_words(struct profile *profile, struct fields *fields)
{
    uint64_t number = take_number(fields), offset = take_number(fields);
    struct gcda *gcda = fields->bad ? NULL : gcda_numbered(profile, number);

    /* After a gap nothing more is added, so the file lacks its end. */
    while (gcda && offset++ == gcda->words.count && has_more(fields)) {
        uint32_t word = take_below(fields, 1ull << 32);

        if (!fields->bad)
            PUSH(gcda->words, word);
    }
}

/* A second profile like the first, for those who drop parts of it. */
#include <string.h>

#include "profile.h"

static void *copy_items(const void *items, size_t count, size_t item_bytes)
{
    return count ? memcpy(allocate(count, item_bytes), items, count * item_bytes) : NULL;
}

#define UNSHARE(vector)              \
    ((vector).room = (vector).count, \
     (vector).items =                \
         copy_items((vector).items, (vector).count, sizeof(__typeof__(*(vector).items))))

static void unshare_text(char **text)
{
    if (*text)
        *text = copy_text(*text, strlen(*text));
}

struct profile profile_copy(const struct profile *profile)
{
    struct profile copy = *profile;

    UNSHARE(copy.slicing.bounds);
    UNSHARE(copy.measures);
    UNSHARE(copy.images);
    UNSHARE(copy.samples);
    UNSHARE(copy.buckets);
    UNSHARE(copy.key_names);
    UNSHARE(copy.arcs);
    UNSHARE(copy.counters);
    UNSHARE(copy.frames);
    UNSHARE(copy.processes);
    UNSHARE(copy.blocks);
    UNSHARE(copy.recordings);
    UNSHARE(copy.gcdas);
    UNSHARE(copy.remarks);
    EACH (image, copy.images)
        unshare_text(&image->name);
    EACH (process, copy.processes)
        unshare_text(&process->name);
    EACH (remark, copy.remarks)
        unshare_text(remark);
    EACH (gcda, copy.gcdas) {
        unshare_text(&gcda->path);
        UNSHARE(gcda->words);
    }
    EACH (recording, copy.recordings) {
        UNSHARE(recording->slots);
        UNSHARE(recording->extents);
        UNSHARE(recording->counters);
        UNSHARE(recording->labels);
        UNSHARE(recording->threads);
    }
    return copy;
}

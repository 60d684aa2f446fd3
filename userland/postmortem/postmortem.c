#include "postmortem.h"

#include <errno.h>
#include <string.h>

#include "../../kern/dump/dump.h"
#include "../profile/memory.h"
#include "copy.h"
#include "header.h"

#define MAGIC_BYTES 8

/* A core file may have the arena at any alignment, in either byte order. */
static const uint8_t *find_magic(const uint8_t *from, const uint8_t *end, bool is_swapped)
{
    uint32_t magic[2] = {KPROF_ARENA_MAGIC_0, KPROF_ARENA_MAGIC_1};
    const uint8_t *found;

    for (int word = 0; is_swapped && word < 2; word++)
        magic[word] = __builtin_bswap32(magic[word]);
    found =
        end - from < MAGIC_BYTES ? NULL : memmem(from, (size_t)(end - from), magic, MAGIC_BYTES);
    return found ? found : end;
}

size_t postmortem_find(const uint8_t *image, size_t length, size_t *offsets, size_t room,
                       char **problem)
{
    const uint8_t *end = length ? image + length : image;
    size_t count = 0;

    *problem = NULL;
    for (int is_swapped = 0; is_swapped < 2 && count == 0; is_swapped++) {
        for (const uint8_t *at = find_magic(image, end, is_swapped); at < end && count < room;
             at = find_magic(at + MAGIC_BYTES, end, is_swapped)) {
            struct foreign foreign;
            char *flaw = NULL;

            if (read_header(&foreign, at, (size_t)(end - at), &flaw) == HEADER_USABLE)
                offsets[count++] = (size_t)(at - image);
            if (*problem)
                free(flaw);
            else
                *problem = flaw;
        }
    }
    if (count) {
        free(*problem);
        *problem = NULL;
    }
    return count;
}

size_t postmortem_size(const uint8_t head[POSTMORTEM_HEAD_BYTES])
{
    const uint8_t *end = head + POSTMORTEM_HEAD_BYTES;
    uint32_t bytes;

    memcpy(&bytes, head + offsetof(struct kprof_arena, bytes), sizeof bytes);
    return find_magic(head, end, false) == head  ? bytes
           : find_magic(head, end, true) == head ? __builtin_bswap32(bytes)
                                                 : 0;
}

static int write_to_file(void *file, const void *bytes, kprof_size length)
{
    return fwrite(bytes, 1, length, file) != length;
}

char *postmortem_dump(const uint8_t *arena, size_t available, FILE *to, struct kprof_status *status)
{
    struct foreign foreign;
    struct kprof_arena *copy;
    kprof_u32 sample_slots_used, arc_slots_used;
    char *problem = NULL;

    if (read_header(&foreign, arena, available, &problem) != HEADER_USABLE)
        return problem ? problem : format_text("there is no arena");
    copy = copy_arena(&foreign, &sample_slots_used, &arc_slots_used);
    if (!copy)
        return format_text("the arena's tables are damaged, or it is not contiguous in this file;"
                           " have a debugger save the arena alone");
    /* The image does not say when it was made, so a stretch that is still running has no end. */
    if (copy->mode & KPROF_SAMPLES && !copy->frozen)
        copy->sampled_cycles = 0;
    if (kprof_dump_arena(copy, KPROF_DUMP_COPY, write_to_file, to) != 0 || fflush(to) != 0)
        problem = format_text("cannot write its dump: %s", strerror(errno));
    if (status) {
        kprof_tally(copy, status);
        kprof_search_rings(copy, status);
        status->sample_slots = foreign.header.sample_slots;
        status->sample_slots_used = sample_slots_used;
        status->arc_slots = foreign.header.arc_slots;
        status->arc_slots_used = arc_slots_used;
    }
    free(copy);
    return problem;
}

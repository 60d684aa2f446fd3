/* Reads and changes a process's maps, by the rule in maps.h. */
#include "maps.h"

#if KPROF_HAS_PROCESSES

KPROF_UNTRACED int kprof_find_map(const struct kprof_process *process, uintfptr_t pc,
                                  struct kprof_map_hit *hit)
{
    for (unsigned index = 0; process && index < KPROF_PROCESS_MAPS; index++) {
        const struct kprof_map *map = &process->maps[index];
        kprof_u32 version = kprof_map_version(process, index);
        uintfptr_t offset = pc - KPROF_ACQUIRE(&map->text_start);

        if (offset < KPROF_ACQUIRE(&map->text_bytes) &&
            kprof_map_is_unchanged(process, index, version)) {
            hit->index = index;
            hit->version = version;
            hit->offset = (kprof_u32)offset;
            return 1;
        }
    }
    return 0;
}

KPROF_UNTRACED void kprof_copy_map(struct kprof_map *to, const struct kprof_map *from)
{
    to->text_start = KPROF_ACQUIRE(&from->text_start);
    to->load_bias = KPROF_ACQUIRE(&from->load_bias);
    to->text_bytes = KPROF_ACQUIRE(&from->text_bytes);
    to->build_id_bytes = KPROF_ACQUIRE(&from->build_id_bytes);
    for (unsigned byte = 0; byte < sizeof to->build_id; byte++)
        to->build_id[byte] = KPROF_ACQUIRE(&from->build_id[byte]);
    for (unsigned byte = 0; byte < sizeof to->name; byte++)
        to->name[byte] = KPROF_ACQUIRE(&from->name[byte]);
}

kprof_u32 kprof_begin_map_change(struct kprof_process *process, unsigned index)
{
    kprof_u32 version = KPROF_PEEK(&process->maps[index].version) + 1;

    KPROF_POKE(&process->maps[index].version, version);
    KPROF_FENCE();
    KPROF_POKE(&process->maps[index].cached_slot, kprof_empty_cache(version));
    return version;
}

void kprof_end_map_change(struct kprof_process *process, unsigned index)
{
    KPROF_PUBLISH(&process->maps[index].version, KPROF_PEEK(&process->maps[index].version) + 1);
}

int kprof_fill_map(struct kprof_map *map, const struct kprof_image *image)
{
    const kprof_u8 *build_id = image->build_id;
    const char *name = image->name;

    if (!name || image->build_id_bytes > KPROF_BUILD_ID_MAX || (image->build_id_bytes && !build_id))
        return KPROF_EINVAL;
    if (image->text_end <= image->text_start || (image->text_end - image->text_start) >> 16 >> 16)
        return KPROF_ERANGE;
    KPROF_POKE(&map->text_start, image->text_start);
    KPROF_POKE(&map->load_bias, image->load_bias);
    KPROF_POKE(&map->text_bytes, (kprof_u32)(image->text_end - image->text_start));
    KPROF_POKE(&map->build_id_bytes, (kprof_u8)image->build_id_bytes);
    /* Both are padded with zeros, so that equal images have equal bytes. */
    for (unsigned byte = 0; byte < KPROF_BUILD_ID_MAX; byte++)
        KPROF_POKE(&map->build_id[byte], byte < image->build_id_bytes ? build_id[byte] : 0);
    for (unsigned byte = 0; byte < KPROF_NAME_MAX; byte++, name += *name != 0)
        KPROF_POKE(&map->name[byte], *name);
    return 0;
}

int kprof_process_map(struct kprof_process *process, const struct kprof_image *image)
{
    unsigned unused = KPROF_PROCESS_MAPS;
    int error;

    if (!image)
        return KPROF_EINVAL;
    for (unsigned index = KPROF_PROCESS_MAPS; index--;) {
        const struct kprof_map *map = &process->maps[index];

        if (map->text_bytes == 0)
            unused = index;
        else if (image->text_start < map->text_start + map->text_bytes &&
                 map->text_start < image->text_end)
            return KPROF_EOVERLAP;
    }
    if (unused == KPROF_PROCESS_MAPS)
        return KPROF_EFULL;
    kprof_begin_map_change(process, unused);
    error = kprof_fill_map(&process->maps[unused], image);
    kprof_end_map_change(process, unused);
    return error;
}

/* One store, so it needs no new version: a reader gets the whole image, or one of no length. */
int kprof_process_unmap(struct kprof_process *process, uintfptr_t text_start)
{
    struct kprof_map_hit hit;

    if (!kprof_find_map(process, text_start, &hit) || hit.offset != 0)
        return KPROF_ENOIMAGE;
    KPROF_POKE(&process->maps[hit.index].text_bytes, 0);
    return 0;
}

#endif

/*
 * Processes and their images. Each carries its own description, and takes a slot in the arena only
 * when it is first sampled. It caches the slot's number beside the epoch in which that holds.
 */
#include "process.h"
#include "profil.h"

#if KPROF_HAS_PROCESSES

#define EPOCH_STEP 0x10000u

KPROF_INLINE void copy_bytes(void *to, const void *from, unsigned bytes)
{
    const volatile kprof_u8 *source = from; /* volatile: no call to memcpy */

    while (bytes--)
        ((kprof_u8 *)to)[bytes] = source[bytes];
}

KPROF_INLINE int are_equal(const void *a, const void *b, unsigned bytes)
{
    while (bytes--)
        if (((const kprof_u8 *)a)[bytes] != ((const kprof_u8 *)b)[bytes])
            return 0;
    return 1;
}

KPROF_INLINE int is_current(const struct kprof_arena *arena, kprof_u32 cached)
{
    return cached - arena->epoch < EPOCH_STEP;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the atomic builtin writes it */
KPROF_INLINE unsigned take_slot(kprof_u32 *used, kprof_u32 slots)
{
    kprof_u32 slot = KPROF_PEEK(used);

    while (slot < slots)
        if (KPROF_SWAP_IF(used, &slot, slot + 1))
            return slot;
    return KPROF_NO_SLOT;
}

KPROF_UNTRACED struct kprof_map *kprof_find_map(struct kprof_process *process, uintfptr_t pc)
{
    for (unsigned index = 0; process && index < KPROF_PROCESS_MAPS; index++) {
        struct kprof_map *map = &process->maps[index];
        kprof_u32 bytes = KPROF_ACQUIRE(&map->text_bytes);

        if (pc - map->text_start < bytes)
            return map;
    }
    return 0;
}

KPROF_INLINE int is_same_program(const struct kprof_image_slot *slot, const struct kprof_map *map)
{
    return KPROF_ACQUIRE(&slot->state) == KPROF_SLOT_LIVE && slot->text_bytes == map->text_bytes &&
           (uintfptr_t)(slot->text_start - slot->load_bias) == map->text_start - map->load_bias &&
           are_equal(slot->build_id, map->build_id, sizeof map->build_id) &&
           are_equal(slot->name, map->name, sizeof map->name);
}

KPROF_INLINE unsigned add_program(struct kprof_arena *arena, const struct kprof_map *map)
{
    unsigned index;
    struct kprof_image_slot *slot;

    for (index = 0; index < KPROF_PEEK(&arena->programs_used); index++)
        if (is_same_program(kprof_item(arena, &arena->programs, index), map))
            return index;
    index = take_slot(&arena->programs_used, arena->programs.count);
    if (index == KPROF_NO_SLOT)
        return index;
    slot = kprof_item(arena, &arena->programs, index);
    slot->text_start = map->text_start;
    slot->text_bytes = map->text_bytes;
    slot->load_bias = map->load_bias;
    slot->build_id_bytes = map->build_id_bytes;
    copy_bytes(slot->build_id, map->build_id, sizeof map->build_id);
    copy_bytes(slot->name, map->name, sizeof map->name);
    KPROF_PUBLISH(&slot->state, KPROF_SLOT_LIVE);
    return index;
}

KPROF_UNTRACED unsigned kprof_program_slot(struct kprof_arena *arena, struct kprof_map *map)
{
    kprof_u32 cached = KPROF_ACQUIRE(&map->cached_slot);

    if (!is_current(arena, cached)) {
        cached = arena->epoch + add_program(arena, map);
        __atomic_store_n(&map->cached_slot, cached, __ATOMIC_SEQ_CST);
        /* Another thread may have given the map to another library meanwhile. */
        if (cached % EPOCH_STEP != KPROF_NO_SLOT &&
            !is_same_program(kprof_item(arena, &arena->programs, cached % EPOCH_STEP), map))
            KPROF_PUBLISH(&map->cached_slot, 0);
    }
    return cached % EPOCH_STEP;
}

KPROF_INLINE unsigned add_process(struct kprof_arena *arena, const struct kprof_process *process)
{
    unsigned index = take_slot(&arena->processes_used, arena->processes.count);
    struct kprof_process_slot *slot;

    if (index == KPROF_NO_SLOT)
        return index;
    slot = kprof_item(arena, &arena->processes, index);
    slot->id = process->id;
    slot->parent_id = process->parent_id;
    slot->flags = process->flags;
    copy_bytes(slot->name, process->maps[0].name, sizeof slot->name);
    KPROF_PUBLISH(&slot->is_ready, 1);
    return index;
}

/* Two threads may both take a slot. The host sums equal processes. */
KPROF_UNTRACED unsigned kprof_process_slot(struct kprof_arena *arena, struct kprof_process *process)
{
    kprof_u32 cached = KPROF_ACQUIRE(&process->cached_slot);

    if (!is_current(arena, cached)) {
        cached = arena->epoch + add_process(arena, process);
        KPROF_PUBLISH(&process->cached_slot, cached);
    }
    return cached % EPOCH_STEP;
}

void kprof_processes_reset(struct kprof_arena *arena)
{
    kprof_zero(kprof_item(arena, &arena->programs, 0),
               (kprof_size)arena->programs_used * arena->programs.stride);
    kprof_zero(kprof_item(arena, &arena->processes, 0),
               (kprof_size)arena->processes_used * arena->processes.stride);
    arena->programs_used = arena->processes_used = 0;
    /* Never zero, which a fresh process's cache would pass for. */
    arena->epoch = arena->epoch + EPOCH_STEP ? arena->epoch + EPOCH_STEP : EPOCH_STEP;
}

static void note_ending(struct kprof_process *process, kprof_u32 flag)
{
    struct kprof_arena *arena = KPROF_ACQUIRE(&kprof_core.arena);
    kprof_u32 cached = KPROF_ACQUIRE(&process->cached_slot);

    if (arena && is_current(arena, cached) && cached % EPOCH_STEP != KPROF_NO_SLOT) {
        struct kprof_process_slot *slot = kprof_item(arena, &arena->processes, cached % EPOCH_STEP);

        /* A reset may have given the slot to another since. */
        if (KPROF_PEEK(&slot->id) == process->id)
            __atomic_fetch_or(&slot->flags, flag, __ATOMIC_RELAXED);
    }
}

static int fill_map(struct kprof_map *map, const struct kprof_image *image)
{
    const volatile char *name = image->name;

    if (!name || image->build_id_bytes > KPROF_BUILD_ID_MAX ||
        (image->build_id_bytes && !image->build_id))
        return KPROF_EINVAL;
    if (image->text_end <= image->text_start || (image->text_end - image->text_start) >> 16 >> 16)
        return KPROF_ERANGE;
    kprof_zero(map, sizeof *map);
    map->text_start = image->text_start;
    map->load_bias = image->load_bias;
    map->build_id_bytes = (kprof_u8)image->build_id_bytes;
    copy_bytes(map->build_id, image->build_id, image->build_id_bytes);
    for (unsigned length = 0; length < KPROF_NAME_MAX && name[length]; length++)
        map->name[length] = name[length];
    KPROF_PUBLISH(&map->text_bytes, (kprof_u32)(image->text_end - image->text_start));
    return 0;
}

int kprof_process_map(struct kprof_process *process, const struct kprof_image *image)
{
    struct kprof_map *unused = 0;

    if (!image)
        return KPROF_EINVAL;
    for (unsigned index = KPROF_PROCESS_MAPS; index--;) {
        struct kprof_map *map = &process->maps[index];

        if (map->text_bytes == 0)
            unused = map;
        else if (image->text_start < map->text_start + map->text_bytes &&
                 map->text_start < image->text_end)
            return KPROF_EOVERLAP;
    }
    return unused ? fill_map(unused, image) : KPROF_EFULL;
}

int kprof_process_unmap(struct kprof_process *process, uintfptr_t text_start)
{
    struct kprof_map *map = kprof_find_map(process, text_start);

    if (!map || map->text_start != text_start)
        return KPROF_ENOIMAGE;
    KPROF_PUBLISH(&map->text_bytes, 0);
    return 0;
}

void kprof_process_fork(struct kprof_process *child, const struct kprof_process *parent,
                        unsigned id)
{
    kprof_zero(child, sizeof *child);
    child->id = id;
    child->parent_id = parent->id;
    for (unsigned index = 0; index < KPROF_PROCESS_MAPS; index++) {
        if (index > 0 && !parent->maps[index].text_bytes)
            continue;
        copy_bytes(&child->maps[index], &parent->maps[index], sizeof *child->maps);
        child->maps[index].cached_slot = 0; /* a sample of the parent may have torn it */
    }
    kprof_profil_inherit(child, parent);
}

int kprof_process_exec(struct kprof_process *process, unsigned id,
                       const struct kprof_image *program)
{
    int error = 0;

    kprof_profil_end(process);
    __atomic_store_n(&process->is_changing, 1, __ATOMIC_SEQ_CST);
    note_ending(process, KPROF_PROCESS_REPLACED);
    for (unsigned index = 0; index < KPROF_PROCESS_MAPS; index++)
        KPROF_PUBLISH(&process->maps[index].text_bytes, 0);
    process->maps[0].name[0] = 0;
    process->id = id;
    process->flags = KPROF_PROCESS_EXECED;
    if (program)
        error = fill_map(&process->maps[0], program);
    KPROF_PUBLISH(&process->cached_slot, 0);
    KPROF_PUBLISH(&process->is_changing, 0);
    return error;
}

void kprof_process_exit(struct kprof_process *process)
{
    kprof_profil_end(process);
    process->flags |= KPROF_PROCESS_EXITED;
    note_ending(process, KPROF_PROCESS_EXITED);
}

#endif

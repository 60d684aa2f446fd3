/*
 * Processes and their images. Each carries its own description, and takes a slot in the arena only
 * when it is first sampled. It caches the slot's number with the arena's *epoch*, which changes
 * when a reset frees the slots. The version of a process's first map covers its id and flags too.
 */
#include "process.h"
#include "profil.h"

#if KPROF_HAS_PROCESSES

/*
 * How many threads are in note_ending, marking a slot for an exit or an exec. The port's quiesce
 * waits only for hooks and samples, so a reset must check this too.
 */
static kprof_u32 endings_in_flight;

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

/* NOLINTNEXTLINE(readability-non-const-parameter): the atomic builtin writes it */
KPROF_INLINE unsigned take_slot(kprof_u32 *used, kprof_u32 slots)
{
    kprof_u32 slot = KPROF_PEEK(used);

    while (slot < slots)
        if (KPROF_SWAP_IF(used, &slot, slot + 1))
            return slot;
    return KPROF_NO_SLOT;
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

/* It works on a copy, so that a map which changes meanwhile costs no slot. */
KPROF_UNTRACED unsigned kprof_program_slot(struct kprof_arena *arena, struct kprof_process *process,
                                           const struct kprof_map_hit *hit)
{
    struct kprof_map *map = &process->maps[hit->index], copy;
    kprof_u32 cached = KPROF_ACQUIRE(&map->cached_slot);
    unsigned slot;

    if (kprof_is_current(arena, cached))
        return kprof_map_is_unchanged(process, hit->index, hit->version) ? cached % KPROF_EPOCH_STEP
                                                                         : KPROF_NO_SLOT;
    kprof_copy_map(&copy, map);
    if (!copy.text_bytes || !kprof_map_is_unchanged(process, hit->index, hit->version))
        return KPROF_NO_SLOT;
    slot = add_program(arena, &copy);
    KPROF_SWAP_IF(&map->cached_slot, &cached, KPROF_PEEK(&arena->epoch) + slot);
    return slot;
}

KPROF_UNTRACED KPROF_NOINLINE unsigned kprof_add_process(struct kprof_arena *arena,
                                                         struct kprof_process *process)
{
    kprof_u32 version = kprof_map_version(process, 0);
    kprof_u32 cached = KPROF_ACQUIRE(&process->cached_slot);
    kprof_u32 id = KPROF_ACQUIRE(&process->id), flags = KPROF_ACQUIRE(&process->flags);
    struct kprof_map program;
    unsigned index;

    if (kprof_is_current(arena, cached))
        return kprof_number_of_slot(cached % KPROF_EPOCH_STEP);
    kprof_copy_map(&program, &process->maps[0]);
    if (!kprof_map_is_unchanged(process, 0, version))
        return KPROF_PROCESS_NONE;
    index = take_slot(&arena->processes_used, arena->processes.count);
    if (index != KPROF_NO_SLOT) {
        struct kprof_process_slot *slot = kprof_item(arena, &arena->processes, index);

        slot->id = id;
        slot->parent_id = process->parent_id;
        slot->flags = flags;
        copy_bytes(slot->name, program.name, sizeof slot->name);
        KPROF_PUBLISH(&slot->is_ready, 1);
    }
    /*
     * Two threads may each take a slot. Both then use the one that was cached, since an exit or an
     * exec marks only that one.
     */
    if (!KPROF_SWAP_IF(&process->cached_slot, &cached, KPROF_PEEK(&arena->epoch) + index) &&
        kprof_is_current(arena, cached) && kprof_map_is_unchanged(process, 0, version))
        index = cached % KPROF_EPOCH_STEP;
    return kprof_number_of_slot(index);
}

void kprof_processes_reset(struct kprof_arena *arena)
{
    kprof_u32 epoch = arena->epoch + KPROF_EPOCH_STEP;

    /* Never zero, which an empty cache would pass for. */
    KPROF_POKE(&arena->epoch, epoch ? epoch : KPROF_EPOCH_STEP);
    kprof_zero(kprof_item(arena, &arena->programs, 0),
               (kprof_size)arena->programs_used * arena->programs.stride);
    KPROF_POKE(&arena->programs_used, 0);

    /* An ending that saw the old epoch is about to mark its slot, which must get no new owner. */
    KPROF_FENCE();
    if (KPROF_ACQUIRE(&endings_in_flight))
        return;
    kprof_zero(kprof_item(arena, &arena->processes, 0),
               (kprof_size)arena->processes_used * arena->processes.stride);
    KPROF_POKE(&arena->processes_used, 0);
}

static void note_ending(kprof_u32 cached, kprof_u32 flag)
{
    struct kprof_arena *arena = KPROF_ACQUIRE(&kprof_core.arena);
    unsigned index = cached % KPROF_EPOCH_STEP;

    if (!arena || cached < KPROF_EPOCH_STEP || index == KPROF_NO_SLOT)
        return;
    KPROF_ADD(&endings_in_flight, 1);
    KPROF_FENCE();
    if (kprof_is_current(arena, cached)) {
        struct kprof_process_slot *slot = kprof_item(arena, &arena->processes, index);

        __atomic_fetch_or(&slot->flags, flag, __ATOMIC_RELAXED);
    }
    KPROF_ADD_AFTER(&endings_in_flight, 0 - 1u);
}

void kprof_process_fork(struct kprof_process *child, const struct kprof_process *parent,
                        unsigned id)
{
    kprof_zero(child, sizeof *child);
    child->id = id;
    child->parent_id = parent->id;
    for (unsigned index = 0; index < KPROF_PROCESS_MAPS; index++) {
        kprof_u32 version = kprof_map_version(parent, index);

        if (index > 0 && !KPROF_PEEK(&parent->maps[index].text_bytes))
            continue;
        kprof_copy_map(&child->maps[index], &parent->maps[index]);
        /* Another thread is mapping a library here. The fork counts as having come first. */
        if (!kprof_map_is_unchanged(parent, index, version))
            kprof_zero(&child->maps[index], sizeof *child->maps);
    }
    kprof_profil_inherit(child, parent);
}

int kprof_process_exec(struct kprof_process *process, unsigned id,
                       const struct kprof_image *program)
{
    kprof_u32 empty;
    int error = 0;

    kprof_profil_end(process);
    empty = kprof_empty_cache(kprof_begin_map_change(process, 0));
    note_ending(__atomic_exchange_n(&process->cached_slot, empty, __ATOMIC_ACQ_REL),
                KPROF_PROCESS_REPLACED);
    for (unsigned index = 0; index < KPROF_PROCESS_MAPS; index++)
        KPROF_POKE(&process->maps[index].text_bytes, 0);
    KPROF_POKE(&process->maps[0].name[0], 0);
    KPROF_POKE(&process->id, id);
    KPROF_POKE(&process->flags, KPROF_PROCESS_EXECED);
    if (program)
        error = kprof_fill_map(&process->maps[0], program);
    kprof_end_map_change(process, 0);
    return error;
}

void kprof_process_exit(struct kprof_process *process)
{
    kprof_profil_end(process);
    /* A sample that takes a slot after this copies the flag. */
    __atomic_fetch_or(&process->flags, KPROF_PROCESS_EXITED, __ATOMIC_SEQ_CST);
    note_ending(KPROF_ACQUIRE(&process->cached_slot), KPROF_PROCESS_EXITED);
}

#endif

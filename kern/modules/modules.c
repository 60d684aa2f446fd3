/* Code that comes and goes while the kernel runs. */
#include "modules.h"
#include "../arena/images.h"
#include "../arena/series.h"
#include "../events/ring.h"
#include "../events/timeline.h"
#include "../measures/measures.h"

#if KPROF_WITH_MODULES

/* [A] The slot of the last image to go, or 0 if any has been added or refused since. */
static kprof_u32 last_removed;

KPROF_INLINE int lock_images(void)
{
    int error = kprof_lock();

    return !error && kprof_lock_notes() != 0 ? kprof_unlock(KPROF_EBUSY) : error;
}

KPROF_INLINE int unlock_images(int result)
{
    kprof_unlock_notes();
    return kprof_unlock(result);
}

void kprof_forget_old_ranges(struct kprof_arena *arena)
{
    arena->lowest_text = arena->highest_text = kprof_image_at(arena, 0)->text_start;
    for (unsigned index = 0; index < arena->images_used; index++) {
        struct kprof_image_slot *slot = kprof_image_at(arena, index);
        uintfptr_t start = (uintfptr_t)slot->text_start;

        if (slot->state == KPROF_SLOT_LIVE)
            kprof_range_note(arena, start, start + slot->text_bytes);
    }
}

static int overlaps_live_image(struct kprof_arena *arena, uintfptr_t start, uintfptr_t end)
{
    for (unsigned index = 0; index < arena->images_used; index++) {
        struct kprof_image_slot *slot = kprof_image_at(arena, index);

        if (slot->state == KPROF_SLOT_LIVE && start < slot->text_start + slot->text_bytes &&
            slot->text_start < end)
            return 1;
    }
    return 0;
}

/* Without a build ID, nothing shows that the code is the same. */
static int is_same_image(const struct kprof_image_slot *slot, const struct kprof_image *image)
{
    const kprof_u8 *build_id = image->build_id;

    if (!image->build_id_bytes || slot->build_id_bytes != image->build_id_bytes ||
        slot->text_start != image->text_start || slot->load_bias != image->load_bias ||
        slot->text_bytes != image->text_end - image->text_start)
        return 0;
    for (unsigned byte = 0; byte < image->build_id_bytes; byte++)
        if (slot->build_id[byte] != build_id[byte])
            return 0;
    for (unsigned byte = 0; slot->name[byte] == image->name[byte]; byte++)
        if (!slot->name[byte])
            return 1;
    return 0;
}

/*
 * An image that comes back takes its old slot, so that reloading it costs no more room. It takes a
 * free one if the old one could not tell its visits apart in the trace.
 */
static unsigned choose_slot(struct kprof_arena *arena, const struct kprof_image *image)
{
    unsigned unused = KPROF_NO_IMAGE, crowded = KPROF_NO_IMAGE;

    for (unsigned index = 1; index < arena->images.count; index++) {
        struct kprof_image_slot *slot = kprof_image_at(arena, index);

        if (slot->state == KPROF_SLOT_REMOVED && is_same_image(slot, image)) {
            if (index == KPROF_PEEK(&last_removed) || !kprof_absences_are_full(arena, index))
                return index;
            crowded = index;
        }
        if (slot->state == KPROF_SLOT_FREE && unused == KPROF_NO_IMAGE)
            unused = index;
    }
    return unused != KPROF_NO_IMAGE ? unused : crowded;
}

static int add_image(struct kprof_arena *arena, const struct kprof_image *image)
{
    unsigned index;
    int error = kprof_image_check(arena, image);

    if (error)
        return error;
    if (overlaps_live_image(arena, image->text_start, image->text_end))
        return KPROF_EOVERLAP;
    index = choose_slot(arena, image);
    if (index == KPROF_NO_IMAGE)
        return KPROF_EFULL;
    /* Unregistered code may have hit keys that an earlier image left at these addresses. */
    kprof_retire_range(arena, image->text_start, (kprof_u32)(image->text_end - image->text_start));
    if (index != KPROF_PEEK(&last_removed) ||
        kprof_image_at(arena, index)->state == KPROF_SLOT_FREE)
        kprof_absence_end(arena, index);
    kprof_image_install(arena, index, image);
    return 0;
}

int kprof_image_add(const struct kprof_image *image)
{
    int error = lock_images();

    if (error == KPROF_ENOINIT)
        return error;
    if (!error)
        error = unlock_images(add_image(kprof_core.arena, image));
    KPROF_POKE(&last_removed, 0);
    /* After KPROF_EBUSY the port will try again, and an overlapping image has a name already. */
    if (error == KPROF_EFULL || error == KPROF_EREACH)
        KPROF_ADD(&kprof_core.arena->images_refused, 1);
    return error;
}

#if KPROF_WITH_PATCHING
struct kprof_sites *kprof_module_sites;

void kprof_forget_sites(uintfptr_t text_start)
{
    struct kprof_sites **link = &kprof_module_sites;

    while (*link && (*link)->text_start != text_start)
        link = &(*link)->next;
    if (*link)
        *link = (*link)->next;
}
#endif

static int remove_image(struct kprof_arena *arena, uintfptr_t text_start)
{
    kprof_u32 offset;
    unsigned index = kprof_locate(arena, text_start, &offset);
    struct kprof_image_slot *slot;

    if (index == KPROF_NO_IMAGE || index == 0 || offset != 0)
        return KPROF_ENOIMAGE;
    slot = kprof_image_at(arena, index);
    kprof_forget_sites(text_start);
    kprof_retire_range(arena, text_start, slot->text_bytes);
    if (KPROF_WITH_TRACE)
        slot->removed_at = kprof_ring_slots_used(arena) ? kprof_cycles() : 0;
    /*
     * A sample that is storing a frame of this image either sees the new state and keeps a bare
     * address, or has its frame found below, which keeps the slot.
     */
    KPROF_PUBLISH(&slot->state, KPROF_SLOT_REMOVED);
    KPROF_FENCE();
    if (!slot->removed_at && !kprof_has_retired_counts(arena, index) &&
        !kprof_stacks_name_image(arena, index) && !kprof_bills_name_image(arena, index))
        KPROF_PUBLISH(&slot->state, KPROF_SLOT_FREE);
    KPROF_POKE(&last_removed, index);
    return 0;
}

int kprof_image_remove(uintfptr_t text_start)
{
    int error = lock_images();

    return error ? error : unlock_images(remove_image(kprof_core.arena, text_start));
}

static int extend_kernel(struct kprof_arena *arena, uintfptr_t text_end)
{
    struct kprof_image_slot *kernel = kprof_image_at(arena, 0);
    uintfptr_t start = (uintfptr_t)kernel->text_start;
    uintfptr_t old_end = start + kernel->text_bytes;
    int error;

    if (text_end <= old_end)
        return 0;
    error = kprof_range_check(arena, start, text_end);
    if (error)
        return error;
    if (overlaps_live_image(arena, old_end, text_end))
        return KPROF_EOVERLAP;
    kprof_retire_range(arena, old_end, (kprof_u32)(text_end - old_end));
    kprof_range_note(arena, start, text_end);
    KPROF_PUBLISH(&kernel->text_bytes, (kprof_u32)(text_end - start));
    return 0;
}

int kmupetext(uintfptr_t text_end)
{
    int error = lock_images();

    return error ? error : unlock_images(extend_kernel(kprof_core.arena, text_end));
}

#endif

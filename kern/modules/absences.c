/*
 * A trace holds addresses, and modules take turns at the same ones. So each slot keeps when its
 * image was last removed, and the earlier times at which it was away.
 */
#include "../clock/cycles.h"
#include "../events/ring.h"
#include "modules.h"

#if KPROF_WITH_TRACE

/* Null for the kernel, and in an arena of the first layout. */
KPROF_INLINE struct kprof_absences *absences_of(struct kprof_arena *arena, unsigned image)
{
    return KPROF_WITH_MODULES && image - 1 < arena->absences.count
               ? kprof_item(arena, &arena->absences, image - 1)
               : 0;
}

/*
 * A *visit* is a stretch for which an image stayed loaded. Gives the end of the visit that includes
 * `time`, or returns 0 if the image was away then.
 */
KPROF_INLINE int find_visit(struct kprof_arena *arena, unsigned image, kprof_u64 time,
                            kprof_u64 *end)
{
    const struct kprof_image_slot *slot = kprof_image_at(arena, image);
    const struct kprof_absences *absences = absences_of(arena, image);

    for (unsigned index = 0; absences && index < KPROF_ABSENCES; index++) {
        if (time < absences->from[index]) {
            *end = absences->from[index] - 1;
            return 1;
        }
        if (time < absences->until[index])
            return 0;
    }
    *end = slot->state == KPROF_SLOT_LIVE ? ~(kprof_u64)0 : slot->removed_at;
    return time <= *end;
}

/* A coarse counter can give two visits the same time. The one that ends first wins. */
KPROF_SENDS unsigned kprof_image_at_time(struct kprof_arena *arena, uintfptr_t pc, kprof_u64 time)
{
    unsigned found = KPROF_NO_IMAGE;
    kprof_u64 found_end = 0, end;

    for (unsigned index = 0; index < arena->images_used; index++) {
        const struct kprof_image_slot *image = kprof_image_at(arena, index);

        if (image->state != KPROF_SLOT_FREE &&
            pc - (uintfptr_t)image->text_start < image->text_bytes &&
            find_visit(arena, index, time, &end) && (found == KPROF_NO_IMAGE || end < found_end)) {
            found = index;
            found_end = end;
        }
    }
    return found;
}

#if KPROF_WITH_MODULES

int kprof_absences_are_full(struct kprof_arena *arena, unsigned image)
{
    const struct kprof_absences *absences = absences_of(arena, image);

    return absences && absences->until[KPROF_ABSENCES - 1];
}

void kprof_absence_end(struct kprof_arena *arena, unsigned image)
{
    const struct kprof_image_slot *slot = kprof_image_at(arena, image);
    struct kprof_absences *absences = absences_of(arena, image);
    int has_events = absences && kprof_ring_slots_used(arena);
    unsigned index = 0;

    if (absences && (slot->state == KPROF_SLOT_FREE || !has_events))
        kprof_zero(absences, sizeof *absences);
    if (!has_events)
        return;
    /* The two oldest become one, so the visit between them is billed to no image. */
    if (absences->until[KPROF_ABSENCES - 1]) {
        for (; index < KPROF_ABSENCES - 1; index++) {
            *(volatile kprof_u64 *)&absences->until[index] = absences->until[index + 1];
            if (index > 0) /* volatile: no call to memmove */
                *(volatile kprof_u64 *)&absences->from[index] = absences->from[index + 1];
        }
    } else {
        while (absences->until[index])
            index++;
    }
    absences->from[index] = slot->state == KPROF_SLOT_FREE ? 0 : slot->removed_at + 1;
    absences->until[index] = kprof_cycles();
}

#endif
#endif

#include "soundness.h"

#include "../../kern/arena/ring_layout.h"

static bool images_are_sound(struct kprof_arena *copy, const struct kprof_array *images)
{
    for (unsigned index = 0; index < images->count; index++) {
        const struct kprof_image_slot *image = kprof_item(copy, images, index);

        if (image->state > KPROF_SLOT_REMOVED || image->coarse_shift >= 32 ||
            image->build_id_bytes > KPROF_BUILD_ID_MAX)
            return false;
    }
    return true;
}

static bool entry_is_sound(const struct kprof_entry *entry)
{
    return entry->count == 0 ||
           ((entry->record == KPROF_RECORD_SAMPLES || entry->record == KPROF_RECORD_ARCS) &&
            entry->image < KPROF_IMAGES_MAX && entry->site_image < KPROF_IMAGES_MAX &&
            entry->origin < KPROF_ORIGINS);
}

/* A node refers only to earlier ones. */
static bool tree_is_sound(const struct kprof_tree *tree, kprof_u32 slots)
{
    if (tree->used > slots)
        return false;
    for (kprof_u32 index = 0; index < tree->used; index++) {
        const struct kprof_node *node = &tree->nodes[index];
        unsigned kind = KPROF_LINK_KIND(node->link);

        if ((kind != KPROF_FRAME_THREAD && KPROF_LINK_PARENT(node->link) > index) ||
            (kind == KPROF_FRAME_COUNT && node->value > index))
            return false;
    }
    return true;
}

bool is_sound(struct kprof_arena *copy)
{
    bool sound = kprof_image_at(copy, 0)->state == KPROF_SLOT_LIVE &&
                 images_are_sound(copy, &copy->images) && images_are_sound(copy, &copy->programs);

    for (unsigned index = 0; index < copy->retired.count; index++)
        sound &= entry_is_sound(kprof_item(copy, &copy->retired, index));
    for (unsigned cpu = 0; cpu < copy->stacks.count; cpu++)
        sound &= tree_is_sound(kprof_item(copy, &copy->stacks, cpu), copy->stack_slots);
    for (unsigned cpu = 0; cpu < copy->timelines.count; cpu++) {
        const struct kprof_timeline *timeline = kprof_timeline_at(copy, cpu);

        sound &= timeline->head >= kprof_first_head(copy);
    }
    return sound;
}

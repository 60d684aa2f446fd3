#include "soundness.h"

#include "../../kern/arena/measure_layout.h"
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

static bool is_label(const char text[KPROF_LABEL_MAX + 1])
{
    return !text[KPROF_LABEL_MAX];
}

static bool bills_are_sound(struct kprof_arena *copy, unsigned cpu)
{
    const struct kprof_bill_table *table = kprof_item(copy, &copy->bills, cpu);
    const struct kprof_tree *tree = kprof_item(copy, &copy->stacks, cpu);
    kprof_u32 nodes = cpu < copy->stacks.count ? tree->used : 0;

    for (const struct kprof_bill_slot *slot = table->slots; slot < table->slots + copy->bill_slots;
         slot++)
        if (KPROF_BILL_MEASURE(slot->link) && KPROF_BILL_FORM(slot->link) == KPROF_AT_NODE &&
            slot->where - 1 >= nodes)
            return false;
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
    for (unsigned index = 0; index < copy->measures.count; index++) {
        const struct kprof_measure_slot *slot = kprof_item(copy, &copy->measures, index);

        sound &= is_label(slot->name) && is_label(slot->unit) && is_label(slot->key);
    }
    for (unsigned cpu = 0; cpu < copy->bills.count; cpu++)
        sound &= bills_are_sound(copy, cpu);
    for (unsigned cpu = 0; cpu < copy->timelines.count; cpu++) {
        const struct kprof_timeline *timeline = kprof_timeline_at(copy, cpu);

        sound &= timeline->head >= kprof_first_head(copy);
    }
    return sound;
}

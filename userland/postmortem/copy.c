/*
 * Copies a foreign arena into this CPU's layout. Keys of samples and arcs depend on the word size,
 * so those become retired entries, which do not.
 */
#include <string.h>

#include "../../kern/arena/images.h"
#include "../../kern/arena/ring_layout.h"
#include "../../kern/counts/counts.h"
#include "../profile/memory.h"
#include "foreign.h"

#define COPY_BYTES_MAX 0xf0000000u

struct copier {
    const struct foreign *foreign;
    const struct kprof_arena *header;
    struct kprof_arena *arena;
    uint64_t bytes;
    bool is_sound;
};

#define COPY(copier, to, from, field) COPY_FIELD((copier)->foreign, to, from, field)

static void place(struct copier *copier, struct kprof_array *array, uint64_t count, uint64_t stride)
{
    *array = (struct kprof_array){(kprof_u32)copier->bytes, (kprof_u32)stride, (kprof_u32)count};
    copier->bytes += count * stride;
}

static bool lay_out(struct copier *copier)
{
    struct kprof_arena plan = *copier->header;
    uint64_t ring_bytes = sizeof(struct kprof_event) * plan.ring_slots;

    copier->bytes = sizeof plan;
    place(copier, &plan.images, plan.images.count, sizeof(struct kprof_image_slot));
    place(copier, &plan.retired,
          plan.retired.count + (uint64_t)plan.cpus.count * plan.sample_slots +
              (uint64_t)plan.arc_tables.count * plan.arc_slots,
          sizeof(struct kprof_entry));
    place(copier, &plan.cpus, plan.cpus.count, sizeof(struct kprof_cpu));
    place(copier, &plan.coarse, plan.cpus.count, 8ull * plan.coarse_bins * plan.images.count);
    place(copier, &plan.arc_tables, plan.arc_tables.count, sizeof(struct kprof_arc_table));
    place(copier, &plan.stacks, plan.stacks.count,
          sizeof(struct kprof_tree) + sizeof(struct kprof_node) * plan.stack_slots);
    place(copier, &plan.programs, plan.programs.count, sizeof(struct kprof_image_slot));
    place(copier, &plan.processes, plan.processes.count, sizeof(struct kprof_process_slot));
    place(copier, &plan.timelines, plan.timelines.count,
          ring_bytes + sizeof(struct kprof_timeline));
    place(copier, &plan.labels, plan.labels.count, sizeof(struct kprof_name));
    place(copier, &plan.threads, plan.threads.count, sizeof(struct kprof_name));
    if (copier->bytes > COPY_BYTES_MAX)
        return false;
    plan.timelines.offset += (kprof_u32)ring_bytes;
    plan.retired.count = plan.sample_slots = plan.arc_slots = 0;
    copier->arena = allocate((size_t)copier->bytes, 1);
    *copier->arena = plan;
    return true;
}

static void copy_counts(struct copier *copier, struct kprof_count *to, const uint8_t *from,
                        size_t count)
{
    for (size_t index = 0; index < count; index++)
        to[index].value = foreign_count(copier->foreign, from + index * sizeof *to);
}

static void copy_images(struct copier *copier, const struct kprof_array *to,
                        const struct kprof_array *from)
{
    for (unsigned index = 0; index < from->count; index++) {
        struct kprof_image_slot *image = kprof_item(copier->arena, to, index);
        const uint8_t *item = foreign_item(copier->foreign, from, index);

        memcpy(image, item, sizeof *image);
        COPY(copier, image, item, state);
        COPY(copier, image, item, text_bytes);
        COPY(copier, image, item, text_start);
        COPY(copier, image, item, load_bias);
        COPY(copier, image, item, elsewhere);
        COPY(copier, image, item, removed_at);
        COPY(copier, image, item, coarse_shift);
        COPY(copier, image, item, build_id_bytes);
        copier->is_sound &= image->state <= KPROF_SLOT_REMOVED && image->coarse_shift < 32 &&
                            image->build_id_bytes <= KPROF_BUILD_ID_MAX;
    }
}

static void add_entry(struct copier *copier, const struct kprof_entry *entry)
{
    struct kprof_array *entries = &copier->arena->retired;

    if (entry->count)
        *(struct kprof_entry *)kprof_item(copier->arena, entries, entries->count++) = *entry;
}

static void copy_retired(struct copier *copier)
{
    for (size_t index = 0; index < copier->header->retired.count; index++) {
        const uint8_t *item = foreign_item(copier->foreign, &copier->header->retired, index);
        struct kprof_entry entry;

        COPY(copier, &entry, item, count);
        COPY(copier, &entry, item, offset);
        COPY(copier, &entry, item, site_offset);
        COPY(copier, &entry, item, image);
        COPY(copier, &entry, item, site_image);
        COPY(copier, &entry, item, cpu);
        COPY(copier, &entry, item, record);
        COPY(copier, &entry, item, origin);
        copier->is_sound &=
            entry.count == 0 ||
            ((entry.record == KPROF_RECORD_SAMPLES || entry.record == KPROF_RECORD_ARCS) &&
             entry.image < KPROF_IMAGES_MAX && entry.site_image < KPROF_IMAGES_MAX &&
             entry.origin < KPROF_ORIGINS);
        add_entry(copier, &entry);
    }
}

/* Returns how many slots are in use, as does the next. */
static kprof_u32 copy_cpu(struct copier *copier, unsigned cpu)
{
    const struct kprof_arena *header = copier->header;
    const uint8_t *item = foreign_item(copier->foreign, &header->cpus, cpu);
    struct kprof_cpu *to = kprof_cpu_at(copier->arena, cpu);
    struct kprof_entry entry = {.record = KPROF_RECORD_SAMPLES, .cpu = (kprof_u16)cpu};
    kprof_u32 used = 0;

    copy_counts(copier, to->counters, item, KPROF_TICK_COUNTERS);
    copy_counts(copier, &to->stacks_dropped, item + offsetof(struct kprof_cpu, stacks_dropped), 1);
    copy_counts(copier, kprof_coarse_bins(copier->arena, cpu, 0),
                foreign_item(copier->foreign, &header->coarse, cpu),
                (size_t)header->coarse_bins * header->images_used);
    item += sizeof *to;
    for (kprof_u32 index = 0; index < header->sample_slots; index++, item += header->sample_bytes) {
        struct kprof_sample_slot slot;

        if (COPY(copier, &slot, item, key) == 0)
            continue;
        entry.count = foreign_count(copier->foreign, item);
        entry.image = (kprof_u16)kprof_locate(copier->arena, kprof_address_of(header, slot.key),
                                              &entry.offset);
        add_entry(copier, &entry);
        used++;
    }
    return used;
}

static bool decode_arc(const struct copier *copier, const uint8_t *item, uintfptr_t *site,
                       uintfptr_t *callee)
{
    struct kprof_arc arc;

    if (copier->foreign->is_wide) {
        COPY(copier, &arc, item, key);
        return kprof_arc_decode(&arc, copier->header->lowest_text, site, callee);
    }
    *site = foreign_number(copier->foreign, item + sizeof arc.calls, 4);
    *callee = foreign_number(copier->foreign, item + sizeof arc.calls + 4, 4);
    return *site && *callee;
}

static kprof_u32 copy_arc_table(struct copier *copier, unsigned index)
{
    const uint8_t *item = foreign_item(copier->foreign, &copier->header->arc_tables, index);
    struct kprof_arc_table *to = kprof_arc_table_at(copier->arena, index);
    struct kprof_entry entry = {.record = KPROF_RECORD_ARCS,
                                .cpu = (kprof_u16)kprof_cpu_of_arc_table(copier->arena, index)};
    kprof_u32 used = 0;

    copy_counts(copier, &to->dropped, item + offsetof(struct kprof_arc_table, dropped), 1);
    copy_counts(copier, &to->outside, item + offsetof(struct kprof_arc_table, outside), 1);
    item += sizeof *to;
    for (kprof_u32 slot = 0; slot < copier->header->arc_slots; slot++, item += sizeof *to->arcs) {
        uintfptr_t site, callee;

        if (!decode_arc(copier, item, &site, &callee))
            continue;
        entry.count = foreign_count(copier->foreign, item);
        kprof_resolve_arc(copier->arena, site, callee, &entry);
        add_entry(copier, &entry);
        used++;
    }
    return used;
}

static void copy_tree(struct copier *copier, unsigned cpu)
{
    const struct foreign *foreign = copier->foreign;
    const uint8_t *item = foreign_item(foreign, &copier->header->stacks, cpu);
    struct kprof_tree *tree = kprof_item(copier->arena, &copier->arena->stacks, cpu);
    unsigned word_bytes = copier->header->word_bytes;

    copier->is_sound &= COPY(copier, tree, item, used) <= copier->header->stack_slots;
    item += sizeof *tree;
    for (kprof_u32 index = 0; copier->is_sound && index < tree->used; index++) {
        struct kprof_node *node = &tree->nodes[index];
        unsigned kind;

        node->ticks.value = foreign_count(foreign, item);
        node->value = foreign_number(foreign, item + sizeof node->ticks, word_bytes);
        node->link = (kprof_u32)foreign_number(foreign, item + sizeof node->ticks + word_bytes, 4);
        kind = KPROF_LINK_KIND(node->link);
        copier->is_sound = (kind == KPROF_FRAME_THREAD || KPROF_LINK_PARENT(node->link) <= index) &&
                           (kind != KPROF_FRAME_COUNT || node->value <= index);
        item += foreign_node_bytes(foreign);
    }
}

static void copy_processes(struct copier *copier)
{
    for (unsigned index = 0; index < copier->header->processes_used; index++) {
        struct kprof_process_slot *process =
            kprof_item(copier->arena, &copier->arena->processes, index);
        const uint8_t *item = foreign_item(copier->foreign, &copier->header->processes, index);

        memcpy(process, item, sizeof *process);
        COPY(copier, process, item, id);
        COPY(copier, process, item, parent_id);
        COPY(copier, process, item, flags);
    }
}

static void copy_timeline(struct copier *copier, unsigned cpu)
{
    const uint8_t *item = foreign_item(copier->foreign, &copier->header->timelines, cpu);
    struct kprof_timeline *timeline = kprof_timeline_at(copier->arena, cpu);
    uint64_t head = foreign_number(copier->foreign, item, copier->header->word_bytes);
    intptr_t first = kprof_first_head(copier->arena);

    timeline->head = copier->foreign->is_wide ? (intptr_t)head : (int32_t)head;
    timeline->cpu = cpu;
    COPY(copier, timeline, item, tag);
    COPY(copier, timeline, item, laps);
    COPY(copier, timeline, item, epoch);
    COPY(copier, timeline, item, traced_thread);
    copy_counts(copier, &timeline->dropped, item + offsetof(struct kprof_timeline, dropped), 1);
    copier->is_sound &= timeline->head >= first;
    for (intptr_t at = first; at < 0; at += (intptr_t)sizeof(struct kprof_event)) {
        COPY(copier, kprof_ring_slot(timeline, at), item + at, time);
        COPY(copier, kprof_ring_slot(timeline, at), item + at, word);
    }
}

static void copy_names(struct copier *copier, const struct kprof_array *to,
                       const struct kprof_array *from)
{
    for (unsigned index = 0; index < from->count; index++) {
        struct kprof_name *name = kprof_item(copier->arena, to, index);
        const uint8_t *item = foreign_item(copier->foreign, from, index);

        memcpy(name, item, sizeof *name);
        COPY(copier, name, item, number);
    }
}

static void keep_largest(kprof_u32 *largest, kprof_u32 value)
{
    *largest = value > *largest ? value : *largest;
}

struct kprof_arena *copy_arena(const struct foreign *foreign, kprof_u32 *sample_slots_used,
                               kprof_u32 *arc_slots_used)
{
    const struct kprof_arena *header = &foreign->header;
    struct copier copier = {.foreign = foreign, .header = header, .is_sound = true};

    if (!lay_out(&copier))
        return NULL;
    copy_images(&copier, &copier.arena->images, &header->images);
    copy_images(&copier, &copier.arena->programs, &header->programs);
    copier.is_sound &= kprof_image_at(copier.arena, 0)->state == KPROF_SLOT_LIVE;
    /* That is where kprof_arc_decode learns which key marks a free slot. */
    kprof_hook_init(NULL, 1, kprof_image_at(copier.arena, 0)->text_start);
    copy_retired(&copier);
    *sample_slots_used = *arc_slots_used = 0;
    for (unsigned cpu = 0; cpu < header->cpus.count; cpu++)
        keep_largest(sample_slots_used, copy_cpu(&copier, cpu));
    for (unsigned table = 0; table < header->arc_tables.count; table++)
        keep_largest(arc_slots_used, copy_arc_table(&copier, table));
    for (unsigned cpu = 0; cpu < header->stacks.count; cpu++)
        copy_tree(&copier, cpu);
    copy_processes(&copier);
    for (unsigned cpu = 0; cpu < header->timelines.count; cpu++)
        copy_timeline(&copier, cpu);
    copy_names(&copier, &copier.arena->labels, &header->labels);
    copy_names(&copier, &copier.arena->threads, &header->threads);
    if (copier.is_sound)
        return copier.arena;
    free(copier.arena);
    return NULL;
}

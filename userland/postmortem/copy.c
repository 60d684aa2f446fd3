/*
 * Tables are copied by their descriptions, so no field is named here. The exceptions are samples
 * and arcs: their keys depend on the word size, so they become retired entries, which do not.
 */
#include "copy.h"

#include "../../kern/arena/images.h"
#include "../../kern/counts/counts.h"
#include "../profile/memory.h"
#include "soundness.h"
#include "tables.h"

#define COPY_BYTES_MAX 0xf0000000u

struct copier {
    const struct foreign *foreign;
    struct table tables[TABLE_COUNT];
    struct kprof_arena *arena;
};

static uint64_t slots_copied(const struct table *table)
{
    return table->form == TABLE_KEYED ? 0 : table->slots;
}

static uint64_t room_for_keyed_slots(const struct copier *copier)
{
    uint64_t entries = 0;

    for (const struct table *table = copier->tables; table < copier->tables + TABLE_COUNT; table++)
        if (table->form == TABLE_KEYED)
            entries += array_of(&copier->foreign->header, table).count * table->slots;
    return entries * sizeof(struct kprof_entry);
}

/* Returns a zeroed arena with its header, or null if it would be too large. */
static struct kprof_arena *lay_out(const struct copier *copier)
{
    struct kprof_arena plan = copier->foreign->header, *arena;
    uint64_t bytes = sizeof plan;

    for (unsigned index = 0; index < TABLE_COUNT; index++) {
        const struct table *table = &copier->tables[index];
        struct kprof_array *array = (struct kprof_array *)((char *)&plan + table->place);
        uint64_t slot_bytes = slots_copied(table) * table->slot.host_bytes;
        uint64_t stride = table->head.host_bytes + slot_bytes;

        if (table->form == TABLE_UNREAD)
            array->count = 0;
        array->offset = (kprof_u32)(bytes + (table->form == TABLE_RING ? slot_bytes : 0));
        array->stride = (kprof_u32)stride;
        bytes +=
            array->count * stride + (index == TABLE_retired ? room_for_keyed_slots(copier) : 0);
    }
    if (bytes > COPY_BYTES_MAX)
        return NULL;
    plan.sample_slots = plan.arc_slots = 0;
    arena = allocate((size_t)bytes, 1);
    *arena = plan;
    return arena;
}

static const uint8_t *first_slot(const struct foreign *foreign, const struct table *table,
                                 unsigned item)
{
    struct kprof_array array = array_of(&foreign->header, table);
    const uint8_t *head = foreign_item(foreign, &array, item);

    return table->form == TABLE_RING ? head - table->slots * table->slot_stride
                                     : head + foreign_bytes(foreign, table->head);
}

static void copy_table(const struct copier *copier, const struct table *table)
{
    const struct foreign *foreign = copier->foreign;
    struct kprof_array from = array_of(&foreign->header, table),
                       to = array_of(copier->arena, table);

    for (unsigned item = 0; item < to.count; item++) {
        char *head = kprof_item(copier->arena, &to, item);
        char *slots = table->form == TABLE_RING ? head - table->slots * table->slot.host_bytes
                                                : head + table->head.host_bytes;
        const uint8_t *foreign_slots = first_slot(foreign, table, item);

        foreign_read(foreign, table->head, head, foreign_item(foreign, &from, item));
        for (uint64_t slot = 0; slot < slots_copied(table); slot++)
            foreign_read(foreign, table->slot, slots + slot * table->slot.host_bytes,
                         foreign_slots + slot * table->slot_stride);
    }
}

/* These two fill in an entry from a foreign slot. They return false for a free one. */
typedef bool decode_fn(const struct copier *copier, unsigned item, const uint8_t *at,
                       struct kprof_entry *entry);

static bool decode_sample(const struct copier *copier, unsigned cpu, const uint8_t *at,
                          struct kprof_entry *entry)
{
    struct kprof_sample_slot slot;

    foreign_read(copier->foreign, shape_of_sample_slot(), &slot, at);
    if (slot.key == 0)
        return false;
    entry->record = KPROF_RECORD_SAMPLES;
    entry->cpu = (kprof_u16)cpu;
    entry->count = slot.ticks.value;
    entry->image = (kprof_u16)kprof_locate(copier->arena, kprof_address_of(copier->arena, slot.key),
                                           &entry->offset);
    return true;
}

static bool decode_arc(const struct copier *copier, unsigned table, const uint8_t *at,
                       struct kprof_entry *entry)
{
    uintfptr_t site, callee;

    if (copier->foreign->is_wide) {
        struct kprof_wide_arc arc;

        foreign_read(copier->foreign, shape_of_wide_arc(), &arc, at);
        if (!kprof_arc_decode(&arc, copier->arena->lowest_text, &site, &callee))
            return false;
        entry->count = arc.calls.value;
    } else {
        struct kprof_narrow_arc arc;

        foreign_read(copier->foreign, shape_of_narrow_arc(), &arc, at);
        if (!arc.site || !arc.callee)
            return false;
        site = arc.site;
        callee = arc.callee;
        entry->count = arc.calls.value;
    }
    entry->record = KPROF_RECORD_ARCS;
    entry->cpu = (kprof_u16)kprof_cpu_of_arc_table(copier->arena, table);
    kprof_resolve_arc(copier->arena, site, callee, entry);
    return true;
}

/* Returns how many slots are in use in the fullest item. */
static kprof_u32 retire_slots(const struct copier *copier, const struct table *table,
                              decode_fn *decode)
{
    struct kprof_array *entries = &copier->arena->retired;
    kprof_u32 most_used = 0;

    for (unsigned item = 0; item < array_of(copier->arena, table).count; item++) {
        const uint8_t *at = first_slot(copier->foreign, table, item);
        kprof_u32 used = 0;

        for (uint64_t slot = 0; slot < table->slots; slot++, at += table->slot_stride) {
            struct kprof_entry entry = {0};

            if (!decode(copier, item, at, &entry))
                continue;
            *(struct kprof_entry *)kprof_item(copier->arena, entries, entries->count++) = entry;
            used++;
        }
        most_used = used > most_used ? used : most_used;
    }
    return most_used;
}

struct kprof_arena *copy_arena(const struct foreign *foreign, kprof_u32 *sample_slots_used,
                               kprof_u32 *arc_slots_used)
{
    struct copier copier = {.foreign = foreign};

    describe_tables(foreign, copier.tables);
    copier.arena = lay_out(&copier);
    if (!copier.arena)
        return NULL;
    for (unsigned index = 0; index < TABLE_COUNT; index++)
        copy_table(&copier, &copier.tables[index]);
    if (!is_sound(copier.arena)) {
        free(copier.arena);
        return NULL;
    }
    /* A timeline's place tells its CPU, so a damaged number need not reach the dump. */
    for (unsigned cpu = 0; cpu < copier.arena->timelines.count; cpu++)
        kprof_timeline_at(copier.arena, cpu)->cpu = cpu;
    /* That is where kprof_arc_decode learns which key marks a free slot. */
    kprof_hook_init(NULL, 1, kprof_image_at(copier.arena, 0)->text_start);
    *sample_slots_used = retire_slots(&copier, &copier.tables[TABLE_cpus], decode_sample);
    *arc_slots_used = retire_slots(&copier, &copier.tables[TABLE_arc_tables], decode_arc);
    return copier.arena;
}

#include "tables.h"

#define PROCESS_SLOTS_MAX 65534
#define NAME_SLOTS_MAX 65536

static struct table list_of(struct shape item, uint64_t items_max)
{
    return (struct table){.items_max = items_max, .head = item};
}

static struct table for_each_cpu(const struct kprof_arena *header, enum table_form form,
                                 struct shape head, struct shape slot, uint64_t slots)
{
    return (struct table){
        .form = form, .items_max = header->cpus.count, .head = head, .slot = slot, .slots = slots};
}

/* Each TABLE row of fields.h needs a variable of its name here, or this does not compile. */
void describe_tables(const struct foreign *foreign, struct table tables[TABLE_COUNT])
{
    const struct kprof_arena *header = &foreign->header;
    struct table images = list_of(shape_of_image_slot(), KPROF_IMAGES_MAX);
    struct table retired = list_of(shape_of_entry(), UINT32_MAX);
    struct table cpus = {.form = TABLE_KEYED,
                         .items_max = KPROF_CPUS_MAX,
                         .head = shape_of_cpu(),
                         .slot = shape_of_sample_slot(),
                         .slots = header->sample_slots,
                         .slot_stride = header->sample_bytes};
    struct table coarse = for_each_cpu(header, TABLE_PLAIN, (struct shape){0}, shape_of_count(),
                                       (uint64_t)header->coarse_bins * header->images.count);
    struct table arc_tables = for_each_cpu(
        header, TABLE_KEYED, shape_of_arc_table(),
        foreign->is_wide ? shape_of_wide_arc() : shape_of_narrow_arc(), header->arc_slots);
    struct table stacks =
        for_each_cpu(header, TABLE_PLAIN, shape_of_tree(), shape_of_node(), header->stack_slots);
    struct table programs = list_of(shape_of_image_slot(), KPROF_STACK_IMAGES_MAX);
    struct table processes = list_of(shape_of_process_slot(), PROCESS_SLOTS_MAX);
    struct table timelines =
        for_each_cpu(header, TABLE_RING, shape_of_timeline(), shape_of_event(), header->ring_slots);
    struct table labels = list_of(shape_of_name(), NAME_SLOTS_MAX);
    struct table threads = list_of(shape_of_name(), NAME_SLOTS_MAX);
    struct table thread_ticks = list_of(shape_of_thread_slot(), NAME_SLOTS_MAX);
    struct table absences = list_of(shape_of_absences(), KPROF_IMAGES_MAX);
    struct table measures = list_of(shape_of_measure_slot(), KPROF_MEASURES_MAX - 1);
    struct table bills = for_each_cpu(header, TABLE_PLAIN, shape_of_bill_table(),
                                      shape_of_bill_slot(), header->bill_slots);
    struct table histograms = {.items_max = (uint64_t)header->bills.count * header->measures.count,
                               .head = shape_of_bill_slot(),
                               .slot = shape_of_count(),
                               .slots = KPROF_BUCKETS(header->histogram_bits % 8)};
    struct table key_names = list_of(shape_of_name(), NAME_SLOTS_MAX);
    /* These hold pointers, or serve GCC's counters, which lie outside the arena. */
    struct table waits = {.form = TABLE_UNREAD};
    struct table values = {.form = TABLE_UNREAD};
    struct table gcov_scratch = {.form = TABLE_UNREAD};

#define ADD_TABLE(name, layout)  \
    tables[TABLE_##name] = name; \
    tables[TABLE_##name].place = offsetof(struct kprof_arena, name);
    FIELDS_arena(NOT_A_TABLE, NOT_A_TABLE, ADD_TABLE);

    for (struct table *table = tables; table < tables + TABLE_COUNT; table++)
        if (!table->slot_stride)
            table->slot_stride = foreign_bytes(foreign, table->slot);
}

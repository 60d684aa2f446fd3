#include "header.h"

#include <string.h>

#include "../profile/memory.h"
#include "tables.h"

#define LAYOUTS_MAX 255

/* Finding an address takes time for each image, so this bounds the work. */
#define LOOKUPS_MAX (1ull << 33)

static bool table_fits(const struct foreign *foreign, const struct table *table)
{
    struct kprof_array array = array_of(&foreign->header, table);
    uint64_t slot_bytes = table->slots * table->slot_stride;
    /* Each item has `before` bytes of its own below its offset, and `after` from there on. */
    uint64_t before = table->form == TABLE_RING ? slot_bytes : 0;
    uint64_t after = foreign_bytes(foreign, table->head) + slot_bytes - before;

    return table->form == TABLE_UNREAD || array.count == 0 ||
           (array.count <= table->items_max && array.offset >= before &&
            array.stride >= before + after &&
            array.offset + (uint64_t)(array.count - 1) * array.stride + after <=
                foreign->header.bytes);
}

static bool tables_fit(const struct foreign *foreign)
{
    struct table tables[TABLE_COUNT];

    describe_tables(foreign, tables);
    for (unsigned index = 0; index < TABLE_COUNT; index++)
        if (!table_fits(foreign, &tables[index]))
            return false;
    return true;
}

static bool counts_agree(const struct foreign *foreign)
{
    const struct kprof_arena *header = &foreign->header;
    size_t sample_bytes = foreign_bytes(foreign, shape_of_sample_slot());
    size_t word_bytes = header->word_bytes;

    return header->cpus.count && header->coarse.count == header->cpus.count &&
           header->coarse_bins && header->images_used &&
           header->images_used <= header->images.count &&
           header->programs_used <= header->programs.count &&
           header->processes_used <= header->processes.count &&
           header->stack_slots <= KPROF_STACK_SLOTS_MAX &&
           header->histogram_bits <= KPROF_HISTOGRAM_BITS_MAX &&
           header->histograms.count == (uint64_t)header->bills.count * header->measures.count &&
           /* The field that timing adds makes a slot at most one word longer. */
           (header->sample_bytes == sample_bytes ||
            header->sample_bytes == sample_bytes + word_bytes) &&
           (uint64_t)header->images_used * (header->bytes / 8) <= LOOKUPS_MAX;
}

/* Returns false if the bytes are too few for a header of foreign->layout. */
static bool fill_header(struct foreign *foreign, size_t available)
{
    if (available < foreign_bytes(foreign, shape_of_arena()))
        return false;
    foreign_read(foreign, shape_of_arena(), &foreign->header, foreign->bytes);
    if (foreign->header.images.offset < foreign_bytes(foreign, shape_of_arena()))
        memset(&foreign->header.measures, 0,
               sizeof foreign->header - offsetof(struct kprof_arena, measures));
    return true;
}

enum header_result read_header(struct foreign *foreign, const uint8_t *bytes, size_t available,
                               char **problem)
{
    const struct kprof_arena *header = &foreign->header;

    /* Every layout begins as the first does, with the fields that tell how to read the rest. */
    *foreign = (struct foreign){.bytes = bytes,
                                .layout = 1,
                                .big_endian = available && bytes[0] == KPROF_ARENA_MAGIC_0 >> 24};
    if (!fill_header(foreign, available) || header->magic[0] != KPROF_ARENA_MAGIC_0 ||
        header->magic[1] != KPROF_ARENA_MAGIC_1 || header->layout - 1 >= LAYOUTS_MAX ||
        (header->word_bytes != 4 && header->word_bytes != 8) ||
        header->big_endian != foreign->big_endian)
        return HEADER_ABSENT;
    foreign->layout = header->layout;
    foreign->is_wide = header->word_bytes == 8;
    if (header->layout > KPROF_ARENA_LAYOUT)
        *problem =
            format_text("the arena has layout %u, from a newer release of kprof; this program"
                        " reads layouts up to %u, so update it",
                        header->layout, KPROF_ARENA_LAYOUT);
    else if (header->bytes > available)
        *problem = format_text("the arena is cut short: the file has %zu of its %u bytes",
                               available, header->bytes);
    else if (!fill_header(foreign, available) || !counts_agree(foreign) || !tables_fit(foreign))
        *problem = format_text("the arena's header is damaged");
    else
        return HEADER_USABLE;
    return HEADER_UNUSABLE;
}

/* Turns the plugin's tables into a profile whose images are there already. */
#ifndef HARVEST_H
#define HARVEST_H

#include "../../../qemu/plugin/tables.h"
#include "../elf/elf_image.h"

#define INSTRUCTIONS_MEASURE 1

/* How often a cell counts within the recording. */
static inline uint64_t runs_of(const struct tables *tables, uint32_t cell)
{
    return tables->state == STATE_WAITING
               ? 0
               : tables->kept[cell] +
                     (tables->state == STATE_COUNTING ? tables->cells[cell].runs : 0);
}

/* The instructions of its block that a cell counts, and by how much: a skipped part takes away. */
struct cell_span {
    unsigned first, end;
    uint64_t change; /* modulo 2^64 */
};

static inline struct cell_span span_of(const struct tables *tables, uint32_t number)
{
    const struct cell *cell = &tables->cells[number];
    uint64_t runs = runs_of(tables, number);

    if (cell->arrival < PART_RAN)
        return (struct cell_span){0, runs ? tables->blocks[cell->block].count : 0, runs};
    return (struct cell_span){cell->first, runs ? cell->end : 0,
                              cell->arrival == PART_RAN ? runs : -runs};
}

/* harvest.c */
void harvest_stacks(const struct tables *tables, struct profile *profile);

/* basic_blocks.c */
void harvest_blocks(const struct tables *tables, struct elf_image *const *elves,
                    struct profile *profile);

#endif

/*
 * QEMU's blocks overlap, and end wherever it pleases. The profile's begin where control can enter,
 * where the count changes, and at each source line, so that gprof can tell how often each line ran.
 */
#include "../base/map.h"
#include "harvest.h"

struct counted_instruction {
    uint32_t image;
    uint64_t address, end, runs;
    bool is_target, is_branch;
    bool repeats; /* x86's rep, which counts each round */
};
typedef VECTOR(struct counted_instruction) counted_list;

static void count_cell(const struct tables *tables, uint32_t cell, struct map *indexes,
                       counted_list *list)
{
    const struct block_of_code *block = &tables->blocks[tables->cells[cell].block];
    struct cell_span span = span_of(tables, cell);

    for (unsigned index = span.first; block->image != NO_GUEST_IMAGE && index < span.end; index++) {
        uint64_t address = address_in(tables, block, index);
        uint32_t *found = map_at(indexes, address, block->image);
        bool is_branch = index + 1 == block->count && block->effect.role >= ROLE_CALL &&
                         block->effect.role <= ROLE_TRAP_RETURN;

        if (*found >= list->count) {
            *found = (uint32_t)list->count;
            PUSH(*list,
                 (struct counted_instruction){
                     block->image, address, address_in(tables, block, index + 1),
                     .is_branch = is_branch,
                     .repeats = is_branch && block->effect.has_target && !block->effect.bytes});
        }
        list->items[*found].runs += span.change;
    }
}

static int compare_instructions(const void *a, const void *b)
{
    const struct counted_instruction *left = a, *right = b;

    return left->image != right->image ? COMPARE(left->image, right->image)
                                       : COMPARE(left->address, right->address);
}

static counted_list count_instructions(const struct tables *tables)
{
    counted_list list = {0};
    struct map indexes = {0};

    for (uint32_t cell = 1; cell <= tables->cell_count; cell++)
        count_cell(tables, cell, &indexes, &list);
    for (uint32_t number = 1; number <= tables->block_count; number++) {
        const struct block_of_code *block = &tables->blocks[number];
        uint32_t target = map_get(&indexes, block->effect.target, block->image);

        if (block->effect.has_target && target < list.count)
            list.items[target].is_target = true;
    }
    map_free(&indexes);
    SORT(list, compare_instructions);
    return list;
}

void harvest_blocks(const struct tables *tables, struct elf_image *const *elves,
                    struct profile *profile)
{
    counted_list list = count_instructions(tables);
    const struct counted_instruction *last = NULL;
    struct source_place places[INLINE_DEPTH_MAX], line = {0};

    EACH (instruction, list) {
        const struct elf_image *elf = elves[instruction->image];

        if (instruction->repeats || (int64_t)instruction->runs <= 0)
            continue;
        elf_source_at(elf, instruction->address, false, places);
        if (!last || last->is_branch || instruction->is_target || last->runs != instruction->runs ||
            last->end != instruction->address || last->image != instruction->image ||
            places->line != line.line || places->file != line.file ||
            elf_symbol_at(elf, last->address) != elf_symbol_at(elf, instruction->address))
            PUSH(profile->blocks,
                 (struct block){instruction->image, instruction->address, instruction->runs});
        last = instruction;
        line = places[0];
    }
    free(list.items);
}

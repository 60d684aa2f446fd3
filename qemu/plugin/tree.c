#include "tree.h"

#include "window.h"

static struct map node_numbers;
static _Atomic uint64_t places;

_Static_assert((NODES_MAX - 1) >> 22 == 0 && GUEST_IMAGES_MAX < 128, "a node's key has room");
_Static_assert((BLOCKS_MAX - 1) >> 22 == 0, "a cell's key has room");

/* With `may_add` false, returns MAP_ABSENT for a new one. */
static uint32_t find_node(struct node wanted, bool may_add)
{
    uint64_t key = wanted.site << 4 | wanted.kind;
    uint32_t subkey = wanted.parent << 8 | (uint32_t)wanted.image << 1 | wanted.is_user, number;

    lock_tables();
    number = map_get(&node_numbers, key, subkey);
    if (number == MAP_ABSENT && may_add) {
        number = take_entries(&tables->node_count, 1, NODES_MAX);
        wanted.base = wanted.kind == NODE_TAIL_CALL ? tables->nodes[wanted.parent].base : number;
        if (number)
            tables->nodes[*map_at(&node_numbers, key, subkey) = number] = wanted;
    }
    unlock_tables();
    return number;
}

uint32_t root_node(enum node_kind kind, bool is_user, const struct block_of_code *first)
{
    return find_node((struct node){.site = first ? number_of(first) : 0,
                                   .kind = (uint8_t)kind,
                                   .image = NO_GUEST_IMAGE,
                                   .is_user = is_user},
                     true);
}

/* A handler keeps its own node, since that tells which return ends it. */
static uint32_t cut_node(struct node wanted)
{
    const struct node *parent = &tables->nodes[wanted.parent];
    bool is_trap = wanted.kind < NODE_CALL;

    if (places >= RECORDED_PLACES_MAX)
        tables->has_many_stacks = true;
    if (is_trap)
        return find_node((struct node){.parent = root_node(NODE_UNKNOWN, false, NULL),
                                       .depth = 1,
                                       .kind = wanted.kind,
                                       .image = NO_GUEST_IMAGE},
                         true);
    if (wanted.kind == NODE_TAIL_CALL || parent->kind == NODE_DEEP)
        return wanted.parent;
    if (places >= 2 * RECORDED_PLACES_MAX)
        return root_node(NODE_DEEP, wanted.is_user, NULL);
    wanted.kind = parent->kind == NODE_LAST ? NODE_DEEP : NODE_LAST;
    if (wanted.kind == NODE_DEEP) {
        wanted.site = wanted.return_address = wanted.family = 0;
        wanted.image = NO_GUEST_IMAGE;
    }
    return find_node(wanted, true);
}

uint32_t child_node(uint32_t parent, enum node_kind kind, const struct block_of_code *block,
                    unsigned index)
{
    const struct node *outer = &tables->nodes[parent];
    bool is_call = kind >= NODE_CALL, has_site = is_call || block->image != NO_GUEST_IMAGE;
    struct node wanted = {.site = has_site ? address_in(tables, block, index) : 0,
                          .return_address = address_in(tables, block, index + 1),
                          .parent = parent,
                          .family = family_of(block->last_function),
                          .depth = (uint16_t)(outer->depth + 1),
                          .kind = (uint8_t)kind,
                          .image = block->image,
                          .is_user = is_call && outer->is_user};
    uint32_t number =
        find_node(wanted, outer->kind < NODE_LAST && outer->depth < RECORDED_DEPTH_MAX &&
                              places < RECORDED_PLACES_MAX);

    return number == MAP_ABSENT ? cut_node(wanted) : number;
}

uint32_t callee_of(struct cell *cell)
{
    const struct block_of_code *block = block_of(cell);
    uint32_t callee = __atomic_load_n(&cell->callee, __ATOMIC_ACQUIRE);

    /* The cell may be another CPU's, if its thread was interrupted and has moved. */
    if (!callee) {
        callee = child_node(cell->node, NODE_CALL, block, block->count - 1u);
        __atomic_store_n(&cell->callee, callee, __ATOMIC_RELEASE);
    }
    return callee;
}

static uint64_t key_of(uint32_t node, const struct block_of_code *block, enum arrival arrival)
{
    return (uint64_t)node << 32 | number_of(block) << 4 | arrival;
}

/* Once the table is full, cell 0 takes the counts, and nothing reads it. */
static struct cell *add_cell(struct cpu *cpu, uint32_t node, const struct block_of_code *block,
                             enum arrival arrival, uint32_t caller)
{
    uint32_t *number = map_at(&cpu->cells, key_of(node, block, arrival), caller);

    if (*number != MAP_ABSENT)
        return &tables->cells[*number];
    *number = take_entries(&tables->cell_count, 1, CELLS_MAX);
    if (*number)
        tables->cells[*number] = (struct cell){.node = node,
                                               .block = number_of(block),
                                               .caller = caller,
                                               .marks = block->marks,
                                               .cpu = cpu->number,
                                               .arrival = (uint8_t)arrival};
    if (block->image != NO_GUEST_IMAGE && arrival < PART_RAN)
        places += block->count * (1ull + tables->nodes[node].depth / FRAMES_PER_PLACE);
    return &tables->cells[*number];
}

struct cell *find_cell(struct cpu *cpu, uint32_t node, const struct block_of_code *block,
                       enum arrival arrival, uint32_t caller)
{
    if (places >= 2 * RECORDED_PLACES_MAX && !is_handler(node) &&
        map_get(&cpu->cells, key_of(node, block, arrival), caller) == MAP_ABSENT)
        node = root_node(NODE_DEEP, tables->nodes[node].is_user, NULL);
    return add_cell(cpu, node, block, arrival, caller);
}

struct cell *skip_part(struct cpu *cpu, const struct cell *cell, unsigned first, unsigned end)
{
    struct cell range = {.first = (uint16_t)first, .end = (uint16_t)end};
    struct cell *part = add_cell(cpu, cell->node, block_of(cell), PART_SKIPPED, range.caller);

    part->runs++;
    return part;
}

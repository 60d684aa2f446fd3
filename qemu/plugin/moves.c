#include "moves.h"

#include "tree.h"

static bool is_known(const struct block_of_code *block)
{
    return block->image != NO_GUEST_IMAGE;
}

/* Code may run at another address than it was linked for, and only some of it be known there. */
static bool is_at(const struct block_of_code *from, uint64_t address,
                  const struct block_of_code *next)
{
    return next->address == address || next->ran_at == address - from->address + from->ran_at;
}

static bool is_at_instruction(const struct block_of_code *block, unsigned index,
                              const struct block_of_code *next)
{
    return is_at(block, address_in(tables, block, index), next);
}

static bool returns_to(uint32_t node, const struct block_of_code *next)
{
    const struct node *call = base_of(node);

    return (call->kind == NODE_CALL || call->kind == NODE_LAST) &&
           call->return_address == next->address;
}

static enum move move_of_branch(const struct stop *stop, const struct block_of_code *next)
{
    const struct block_of_code *block = block_of(stop->cell);
    const struct effect *effect = &block->effect;
    bool is_branch = effect->role >= ROLE_CALL && effect->role <= ROLE_RETURN;

    if (is_branch && effect->has_target && is_at(block, effect->target, next))
        return effect->role == ROLE_CALL ? MOVE_CALL : MOVE_JUMP;
    /* After a call that never returns, the next function begins at its return address. */
    if (effect->role == ROLE_RETURN ||
        (effect->role == ROLE_JUMP && !effect->has_target && !next->is_entry)) {
        if (stop->loads.has_return && returns_to(stop->loads.context.node, next))
            return MOVE_SWITCH;
        if (returns_to(stop->cell->node, next))
            return MOVE_RETURN;
    }
    /* In Thumb, an `it` in any earlier block may guard the branch, but not at a function's end. */
    if ((falls_through(effect) || (block->is_thumb && is_branch && !next->is_entry)) &&
        is_at_instruction(block, block->count, next))
        return MOVE_ON;
    if (is_at_instruction(block, block->count - 1u, next))
        return MOVE_AGAIN;
    return is_branch && !effect->has_target ? MOVE_ANYWHERE : MOVE_NONE;
}

enum move move_between(const struct stop *stop, const struct block_of_code *next)
{
    const struct block_of_code *block = block_of(stop->cell);
    enum move move;

    if (stop->started < block->count)
        move = is_at_instruction(block, stop->started - 1, next) ||
                       is_at_instruction(block, stop->started, next)
                   ? MOVE_AGAIN
                   : MOVE_NONE;
    else
        move = move_of_branch(stop, next);
    /* Within code that has no ELF file, calls are not followed. */
    if (is_known(block) || is_known(next) || move >= MOVE_RETURN)
        return move;
    return move <= MOVE_ANYWHERE && (next->is_vector || next->is_reset) ? MOVE_NONE : MOVE_ON;
}

struct step step_to_root(const struct block_of_code *next, bool is_user, enum arrival arrival)
{
    bool is_start = next->is_entry || !is_known(next);
    uint32_t node =
        root_node(is_start ? NODE_START : NODE_UNKNOWN, is_user, is_known(next) ? next : NULL);

    return (struct step){{node, 0}, arrival, false};
}

/* Functions that jump to each other for ever must not pile up. */
static uint32_t tail_callee(const struct cell *cell, const struct block_of_code *next)
{
    const struct block_of_code *block = block_of(cell);

    for (const struct node *node = &tables->nodes[cell->node]; node->kind == NODE_TAIL_CALL;
         node = &tables->nodes[node->parent])
        if (node->family == family_of(next->function))
            return node->parent;
    return child_node(cell->node, NODE_TAIL_CALL, block, block->count - 1u);
}

static bool is_within_function(const struct block_of_code *block, const struct block_of_code *next)
{
    return next->function && family_of(next->function) == family_of(block->last_function);
}

/* Firmware that jumps to the kernel is no caller of it. */
static struct step jump(const struct stop *stop, const struct block_of_code *next,
                        enum arrival arrival)
{
    const struct block_of_code *block = block_of(stop->cell);
    const struct node *node = &tables->nodes[stop->cell->node];

    if (!is_known(block) && node->kind == NODE_START)
        return (struct step){
            {root_node(NODE_START, node->is_user, next), 0}, ARRIVE_FROM_NOWHERE, false};
    if (is_within_function(block, next) || (is_known(next) && !next->is_entry))
        return (struct step){{stop->cell->node, stop->trap}, ARRIVE_PLAINLY, true};
    return (struct step){{tail_callee(stop->cell, next), stop->trap}, arrival, true};
}

/* A longjmp leads into a function that has a call open. Returns its node, or 0. */
static uint32_t find_catcher(uint32_t number, const struct block_of_code *next)
{
    for (; number && next->function && !next->is_entry; number = tables->nodes[number].parent)
        if (tables->nodes[number].family == family_of(next->function))
            return tables->nodes[number].parent;
    return 0;
}

static struct step go_anywhere(const struct stop *stop, const struct block_of_code *next)
{
    const struct block_of_code *block = block_of(stop->cell);
    const struct node *base = base_of(stop->cell->node);
    bool is_return =
        block->effect.role == ROLE_RETURN && !tables->functions[block->last_function].calls_inward;
    bool is_counted = is_return && is_known(block);
    uint32_t catcher;

    /* Beyond the cut, only a slot shows where a return leads. */
    if (base->kind == NODE_DEEP && !next->is_entry)
        return stop->loads.has_return && tables->nodes[stop->loads.context.node].kind == NODE_DEEP
                   ? (struct step){stop->loads.context, ARRIVE_PLAINLY, false}
                   : (struct step){{stop->cell->node, stop->trap}, ARRIVE_PLAINLY, true};
    if (is_within_function(block, next) || (!is_return && (next->is_entry || !is_known(next))) ||
        (!is_known(block) && base->kind == NODE_START))
        return jump(stop, next, ARRIVE_BY_POINTER);
    catcher = find_catcher(stop->cell->node, next);
    if (catcher)
        return (struct step){
            {catcher, stop->trap}, is_counted ? ARRIVE_BY_RETURN : ARRIVE_PLAINLY, false};
    if (!is_return && base->kind != NODE_CALL)
        return jump(stop, next, ARRIVE_BY_POINTER);
    return step_to_root(next, base->is_user, is_counted ? ARRIVE_UNMATCHED : ARRIVE_FROM_NOWHERE);
}

struct step step_after(const struct stop *stop, enum move move, const struct block_of_code *next)
{
    const struct block_of_code *block = block_of(stop->cell);
    enum arrival by_return = is_known(block) ? ARRIVE_BY_RETURN : ARRIVE_PLAINLY;

    switch (move) {
    case MOVE_ANYWHERE:
        if (block->effect.role != ROLE_CALL)
            return go_anywhere(stop, next);
        return (struct step){{callee_of(stop->cell), stop->trap}, ARRIVE_BY_POINTER, true};
    case MOVE_CALL:
        return (struct step){{callee_of(stop->cell), stop->trap}, ARRIVE_BY_CALL, true};
    case MOVE_JUMP:
        return jump(stop, next, ARRIVE_BY_CALL);
    case MOVE_RETURN:
        return (struct step){{base_of(stop->cell->node)->parent, stop->trap}, by_return, true};
    case MOVE_SWITCH:
        return (struct step){{base_of(stop->loads.context.node)->parent, stop->loads.context.trap},
                             by_return,
                             false};
    default:
        return (struct step){{stop->cell->node, stop->trap}, ARRIVE_PLAINLY, move == MOVE_ON};
    }
}

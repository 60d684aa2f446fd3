/* The tree of call stacks, which all CPUs share, and each CPU's counts under them. */
#ifndef TREE_H
#define TREE_H

#include "state.h"

/* `first` is the block at which a thread began, or null. */
uint32_t root_node(enum node_kind kind, bool is_user, const struct block_of_code *first);

/* The stack after a call or trap by that instruction of a block. It is cut at the limits. */
uint32_t child_node(uint32_t parent, enum node_kind kind, const struct block_of_code *block,
                    unsigned index);

/* The same, for the call that ends a cell's block. */
uint32_t callee_of(struct cell *cell);

/* Past the limits, the cell is under another node. */
struct cell *find_cell(struct cpu *cpu, uint32_t node, const struct block_of_code *block,
                       enum arrival arrival, uint32_t caller);

/* Counts that the instructions from `first` to `end` of a cell's block did not run. */
struct cell *skip_part(struct cpu *cpu, const struct cell *cell, unsigned first, unsigned end);

#endif

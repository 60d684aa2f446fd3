/*
 * A trap is a block that cannot follow the one before. What it interrupted is put aside under a
 * number, until a return from a trap leads to where that would go on.
 */
#ifndef TRAPS_H
#define TRAPS_H

#include "state.h"

struct step enter_trap(struct cpu *cpu, const struct stop *stop, struct block_of_code *vector);

/* `stop` is that of the block which returned. It becomes that of the one which goes on, if any. */
struct step leave_trap(struct stop *stop, const struct block_of_code *next);

/* Whether a return or jump that matches no call is a return from a trap, as on Cortex-M. */
bool ends_trap(const struct stop *stop, const struct block_of_code *next);

/* A return that led to what seems a new thread may have met a vector's first trap. */
uint32_t suspect_trap(const struct stop *stop, struct block_of_code *next);

/* A forked process returns from calls that its parent made. Gives the node there, or 0. */
uint32_t recall_caller(const struct block_of_code *next);

/* Of two numbers, the later trap that has not returned, or the first. It needs the lock. */
uint32_t later_waiting_trap(uint32_t one, uint32_t other);

#endif

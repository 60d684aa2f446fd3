/* How one block leads to the next, by its last instruction and without any trap. */
#ifndef MOVES_H
#define MOVES_H

#include "state.h"

enum move {
    MOVE_NONE,     /* it cannot */
    MOVE_ANYWHERE, /* it may, since it goes through a register or returns elsewhere */
    /* The others are sure. */
    MOVE_ON,
    MOVE_AGAIN, /* to an instruction that was cut short, or the one after */
    MOVE_JUMP,
    MOVE_CALL,
    MOVE_RETURN,
    MOVE_SWITCH /* a return in the context that it has loaded */
};

enum move move_between(const struct stop *stop, const struct block_of_code *next);

/* For any move but MOVE_NONE. */
struct step step_after(const struct stop *stop, enum move move, const struct block_of_code *next);

/* For code that nothing leads to. */
struct step step_to_root(const struct block_of_code *next, bool is_user, enum arrival arrival);

#endif

/*
 * Follows every path through a function, to learn what its registers and its stack hold before
 * each instruction. Where paths join, only what they agree on is kept.
 */
#ifndef FLOW_H
#define FLOW_H

#include "../base/map.h"
#include "../machine/machine.h"

/* What following one ELF file's code needs. Zeroed but for the first two. */
struct follower {
    const struct elf_image *elf;
    const struct convention *convention;
    struct x86_decoder *decoder;
    struct summary **summaries; /* by symbol: what a call of it does */
    unsigned nesting;
};

struct visit {
    uint64_t address;
    uint8_t bytes;
    uint8_t
        skips; /* after Thumb's `it`: a bit for each instruction that is skipped, and then a 1 */
    bool is_queued, leads_to_cases;
    bool is_plain; /* it only goes on to the next instruction of its function */
    struct machine machine;
};

/* A call; or a jump or a fall into another function. */
struct transfer {
    uint64_t site;
    const struct symbol *to; /* null if it goes through a register */
    bool is_call;
    bool continues; /* it is no tail call: that code takes this function's place in the stack */
};

/* A jump that leaves a frame behind is followed, so visits may lie in other functions too. */
struct flow {
    VECTOR(struct visit) visits;
    VECTOR(struct transfer) transfers;
    struct value return_address;
    struct machine exit; /* at its returns, if it has any that are sound */
    bool has_exit, may_return, ends_with_call;
    bool is_handler;       /* it returns from a trap */
    bool has_strange_exit; /* it returns, but not to the address that it came with */
    bool is_unbalanced;    /* and that although its stack pointer is known: something was misread */
};

struct flow follow_function(struct follower *follower, const struct symbol *function);
void flow_free(struct flow *flow);
void follower_free(struct follower *follower);

/* Applies the instruction at an address to the machine, as if a call did nothing. */
struct step take_step(struct follower *follower, uint64_t address, struct machine *machine);

/* A part that GCC has moved out of its function, and enters with that function's frame. */
bool is_cold_part(const struct symbol *symbol);

/* A function that another interrupts has several symbols. */
static inline bool is_same_function(const struct symbol *a, const struct symbol *b)
{
    return a && b && a->first_name == b->first_name;
}

#endif

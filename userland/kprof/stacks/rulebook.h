/*
 * The rule at any address of one ELF file, and what each function calls and jumps to. They come
 * from the instructions, and where those cannot be followed, from the compiler's tables.
 */
#ifndef RULEBOOK_H
#define RULEBOOK_H

#include "../cpu/program.h"
#include "flow.h"
#include "rule.h"

struct ruled_code {
    uint64_t address, end;
    struct rule rule;
};

/* The calls or jumps from one function to another, or through registers, that share a chain. */
struct passage {
    const struct symbol *to;
    uint64_t site; /* the function's start if there are several */
    enum chain chain;
    bool is_call, continues;
};

struct function_facts {
    VECTOR(struct ruled_code) code; /* in order; what was not reached is missing */
    VECTOR(struct passage) passages;
    bool returns; /* to the address that it came with */
    bool is_handler, ever_links;
    bool is_guest;   /* it runs in the frame of the function that jumped to it */
    bool is_misread; /* so most of its code is missing */
};

struct route;

struct rulebook {
    struct program *program;
    struct follower follower;      /* without a convention, nothing is known */
    struct function_facts **facts; /* by symbol */
    bool *is_taken;                /* likewise; see pointers.h */
    struct map route_places;       /* see routes.h */
    VECTOR(struct route) routes;
};

typedef VECTOR(const struct symbol *) function_list;

struct rulebook rulebook_open(struct program *program);
void rulebook_close(struct rulebook *book);

static inline bool can_follow(const struct rulebook *book)
{
    return book && book->follower.convention;
}

/* The rest need can_follow. A return address less one has the rule of its call. */
struct rule rule_at(struct rulebook *book, uint64_t address);
const struct function_facts *facts_of(struct rulebook *book, const struct symbol *function);

/* The functions that jump or fall into one. A list to free. */
function_list jumpers_to(struct rulebook *book, const struct symbol *function);
const struct passage *jump_between(struct rulebook *book, const struct symbol *from,
                                   const struct symbol *to);

/* Of a function in several parts, the one that calls lead to. */
const struct symbol *entry_of(const struct rulebook *book, const struct symbol *part);

bool is_called_by_name(struct rulebook *book, const struct symbol *function);

/* Whether stacks are meant to end there: it handles a trap, or is not called and never returns. */
bool may_be_root(struct rulebook *book, const struct symbol *function);

#endif

#include "traps.h"

#include <elf.h>

#include "moves.h"
#include "tree.h"

#define TRAPS_KEPT 8192
#define WAITERS_SPARED 1024 /* in a row, before one is taken for a thread that has died */
#define CLUES 3

struct trap {
    struct stop stop;
    uint32_t number;
    bool is_waiting;
    struct block_of_code *suspect; /* the vector, if this turns out to be a trap at all */
};

static struct trap traps[TRAPS_KEPT];
static uint32_t last_number;
static bool copies_frames; /* so a frame's address does not tell whose it is */

static struct trap *trap_numbered(uint32_t number)
{
    return number && traps[number % TRAPS_KEPT].number == number ? &traps[number % TRAPS_KEPT]
                                                                 : NULL;
}

static uint32_t age_of(uint32_t number)
{
    return last_number - number;
}

uint32_t later_waiting_trap(uint32_t one, uint32_t other)
{
    const struct trap *trap = trap_numbered(other);

    return trap && trap->is_waiting && (!one || age_of(other) < age_of(one)) ? other : one;
}

static uint32_t put_aside(const struct stop *stop, bool is_waiting, struct block_of_code *suspect)
{
    uint32_t number;

    lock_tables();
    for (unsigned spared = 0;
         !++last_number || (traps[last_number % TRAPS_KEPT].is_waiting && spared < WAITERS_SPARED);)
        spared++;
    number = last_number;
    traps[number % TRAPS_KEPT] = (struct trap){*stop, number, is_waiting, suspect};
    unlock_tables();
    return number;
}

uint32_t suspect_trap(const struct stop *stop, struct block_of_code *next)
{
    return put_aside(stop, false, next);
}

static bool is_from_user(const struct stop *stop)
{
    return tables->nodes[stop->cell->node].is_user;
}

static bool is_x86(void)
{
    return tables->target.machine == EM_386 || tables->target.machine == EM_X86_64;
}

/* What the ELF file says of a vector, or 0. */
static enum kprof_origin stated_origin(const struct block_of_code *vector)
{
    enum kprof_origin stated = tables->functions[vector->function].origin;

    return stated == KPROF_FROM_UNKNOWN ? KPROF_FROM_SITE : stated;
}

/*
 * RISC-V may have one vector for everything, so there each trap is judged alone. On x86 an
 * interrupt can come between a system call and the first instruction of its handler.
 */
static enum kprof_origin origin_of(const struct cpu *cpu, const struct stop *stop,
                                   struct block_of_code *vector)
{
    const struct block_of_code *block = block_of(stop->cell);
    enum kprof_origin known = vector->origin, seen = KPROF_FROM_INTERRUPT;
    bool is_whole = stop->started == block->count;
    bool has_faulted = stop->started + block->may_end_early < block->count &&
                       cpu->replayed != address_in(tables, block, stop->started - 1);

    if (has_faulted || (is_whole && block->raises_trap))
        seen =
            is_whole && block->is_syscall && is_from_user(stop) ? KPROF_FROM_USER : KPROF_FROM_TRAP;
    if (stated_origin(vector))
        return stated_origin(vector);
    if (tables->target.machine == EM_RISCV)
        return seen;
    if (has_faulted || (is_x86() && !known))
        vector->origin = (uint8_t)seen;
    vector->takes_faults = vector->takes_faults || has_faulted;
    if (is_x86() && known == KPROF_FROM_INTERRUPT && !has_faulted)
        return known;
    return seen == KPROF_FROM_INTERRUPT && vector->takes_faults ? KPROF_FROM_TRAP : seen;
}

/* An interrupt is a root. Anything else is a call by the instruction that caused it. */
static struct step step_to_handler(const struct stop *stop, enum kprof_origin origin, uint32_t trap)
{
    bool is_syscall = origin == KPROF_FROM_USER;
    enum node_kind kind = is_syscall ? NODE_SYSCALL : NODE_TRAP;

    if (origin == KPROF_FROM_INTERRUPT)
        return (struct step){
            {root_node(NODE_INTERRUPT, false, NULL), trap}, ARRIVE_BY_INTERRUPT, false};
    return (struct step){
        {stop ? child_node(stop->cell->node, kind, block_of(stop->cell), stop->started - 1)
              : root_node(kind, false, NULL),
         trap},
        is_syscall ? ARRIVE_BY_SYSCALL : ARRIVE_BY_TRAP,
        false};
}

struct step enter_trap(struct cpu *cpu, const struct stop *stop, struct block_of_code *vector)
{
    bool is_plain_user = is_from_user(stop) && block_of(stop->cell)->image == NO_GUEST_IMAGE &&
                         !tables->nodes[stop->cell->node].parent;

    if (vector->is_reset)
        return step_to_root(vector, false, ARRIVE_FROM_NOWHERE);
    vector->is_vector = true;
    return step_to_handler(stop, origin_of(cpu, stop, vector),
                           put_aside(stop, !is_plain_user, NULL));
}

static bool goes_on_at(const struct trap *trap, const struct block_of_code *next)
{
    return move_between(&trap->stop, next) > MOVE_ANYWHERE &&
           (trap->is_waiting || next->image != NO_GUEST_IMAGE);
}

bool ends_trap(const struct stop *stop, const struct block_of_code *next)
{
    const struct block_of_code *block = block_of(stop->cell);
    const struct trap *trap;
    bool does;

    if (block->effect.role == ROLE_CALL || !is_handler(stop->cell->node))
        return false;
    if (tables->target.machine != EM_ARM)
        return block->effect.role == ROLE_RETURN &&
               family_of(block->last_function) != family_of(next->function);
    if (block->effect.role == ROLE_RETURN || stop->loads.has_registers)
        return true;
    lock_tables();
    trap = trap_numbered(stop->trap);
    does = trap && goes_on_at(trap, next);
    unlock_tables();
    return does;
}

/* The oldest that waits to go on there. Counts the others whose stacks differ from `chosen`'s. */
static struct trap *find_waiter(const struct block_of_code *next, struct trap *chosen,
                                unsigned *rivals)
{
    struct trap *oldest = NULL;

    for (struct trap *trap = traps; trap < traps + TRAPS_KEPT; trap++) {
        if (!trap->is_waiting || !goes_on_at(trap, next))
            continue;
        chosen = chosen ? chosen : trap;
        *rivals += trap->stop.cell->node != chosen->stop.cell->node;
        if (!oldest || age_of(trap->number) > age_of(oldest->number))
            oldest = trap;
    }
    return oldest;
}

/* The latest that would go on there, even if it has. */
static struct trap *find_latest(const struct block_of_code *next)
{
    for (uint32_t age = 0; age < TRAPS_KEPT; age++) {
        struct trap *trap = trap_numbered(last_number - age);

        if (trap && goes_on_at(trap, next))
            return trap;
    }
    return NULL;
}

uint32_t recall_caller(const struct block_of_code *next)
{
    uint32_t caller = 0;

    lock_tables();
    for (uint32_t age = 0; age < TRAPS_KEPT && !caller; age++) {
        const struct trap *trap = trap_numbered(last_number - age);
        const struct node *node =
            &tables->nodes[trap && is_from_user(&trap->stop) ? trap->stop.cell->node : 0];

        for (; node->parent && !caller; node = &tables->nodes[node->parent])
            if (node->kind == NODE_CALL && node->image == next->image &&
                node->return_address == next->address)
                caller = node->parent;
    }
    unlock_tables();
    return caller;
}

/* What the return shows of its trap, the best first. Registers that we never saw saved give none.
 */
struct clues {
    struct trap *traps[CLUES];
    struct trap *best;
};

static struct clues gather_clues(const struct stop *stop)
{
    struct clues clues = {
        .traps = {stop->loads.has_registers ? trap_numbered(stop->loads.trap) : NULL,
                  stop->loads.has_return ? trap_numbered(stop->loads.context.trap) : NULL,
                  trap_numbered(stop->trap)}};

    clues.best = clues.traps[stop->loads.has_registers ? 0 : stop->loads.has_return ? 1 : 2];
    if (clues.best && !clues.best->is_waiting)
        clues.best = NULL;
    return clues;
}

static struct step resume(struct trap *trap, struct stop *stop, const struct block_of_code *next,
                          unsigned rivals)
{
    enum move move = move_between(&trap->stop, next);
    struct step step = step_after(&trap->stop, move ? move : MOVE_AGAIN, next);

    *stop = trap->stop;
    trap->is_waiting = false;
    if (trap->suspect && move >= MOVE_RETURN)
        trap->suspect->is_vector = true;
    if (rivals && step.arrival == ARRIVE_PLAINLY)
        step.arrival = ARRIVE_BY_GUESS;
    return step;
}

/* One trap may follow another's return before any instruction has run. */
static struct step chain(const struct trap *trap, const struct block_of_code *vector)
{
    enum kprof_origin origin = stated_origin(vector) ? stated_origin(vector) : vector->origin;

    if (!origin)
        origin = KPROF_FROM_INTERRUPT;
    return step_to_handler(trap ? &trap->stop : NULL, origin, trap ? trap->number : 0);
}

/* A handler may move the PC within the function, or a branch through a register be under way. */
static bool may_go_on_at(const struct trap *trap, const struct block_of_code *next)
{
    const struct block_of_code *block = block_of(trap->stop.cell);

    return (move_between(&trap->stop, next) == MOVE_ANYWHERE && next->image == block->image) ||
           (next->function && !next->is_entry &&
            family_of(next->function) == family_of(block->last_function));
}

static struct step step_to_new_thread(const struct stop *stop, const struct trap *own,
                                      const struct block_of_code *next)
{
    const struct block_of_code *block = block_of(stop->cell);
    bool is_user = next->image != KERNEL_IMAGE && block->effect.role == ROLE_TRAP_RETURN &&
                   (block->image == KERNEL_IMAGE || (own && is_from_user(&own->stop)));

    /* Firmware has traps of its own, which we have not seen. */
    if (block->image == NO_GUEST_IMAGE && next->image == NO_GUEST_IMAGE && !is_user)
        return step_after(stop, MOVE_AGAIN, next);
    return step_to_root(next, is_user, ARRIVE_FROM_NOWHERE);
}

/* A trap that the clues name, and that may go on there. */
static struct trap *follow_clues(const struct clues *clues, const struct block_of_code *next,
                                 bool is_vector)
{
    for (int clue = 0; clue < CLUES; clue++)
        if (clues->traps[clue] && goes_on_at(clues->traps[clue], next))
            return clues->traps[clue];
    /* A branch through a register may lead to where another thread happens to wait. */
    return clues->best && !is_vector && !copies_frames &&
                   move_between(&clues->best->stop, next) == MOVE_ANYWHERE &&
                   may_go_on_at(clues->best, next)
               ? clues->best
               : NULL;
}

static struct step find_way_back(struct stop *stop, const struct block_of_code *next)
{
    struct clues clues = gather_clues(stop);
    bool is_known = next->image != NO_GUEST_IMAGE;
    bool is_vector = next->is_vector || tables->functions[next->function].origin;
    struct trap *trap = follow_clues(&clues, next, is_vector), *own = clues.traps[CLUES - 1],
                parent;
    unsigned rivals = 0;

    stop->loads = (struct loads){0};
    if (trap && copies_frames)
        find_waiter(next, trap, &rivals);
    /* The child of a fork goes on where its parent has, or is yet to. */
    if (!trap && is_known && next->image != KERNEL_IMAGE && !next->is_entry &&
        (trap = find_latest(next))) {
        parent = *trap;
        trap = &parent;
    }
    if (!trap && is_known && !next->is_vector) {
        trap = find_waiter(next, NULL, &rivals);
        copies_frames |= trap && clues.best;
    }
    if (!trap && is_vector)
        return chain(clues.best || !own || !is_from_user(&own->stop) ? clues.best : own, next);
    /* A wrong guess has given this thread's trap to another. */
    if (!trap && is_known && copies_frames && (trap = find_latest(next)))
        rivals++;
    if (!trap && clues.best && may_go_on_at(clues.best, next))
        trap = clues.best;
    return trap ? resume(trap, stop, next, rivals) : step_to_new_thread(stop, own, next);
}

struct step leave_trap(struct stop *stop, const struct block_of_code *next)
{
    struct step step;

    lock_tables();
    step = find_way_back(stop, next);
    unlock_tables();
    step.is_repeatable = false;
    return step;
}

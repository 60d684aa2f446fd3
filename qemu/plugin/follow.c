#include "follow.h"

#include <string.h>

#include "moves.h"
#include "traps.h"
#include "tree.h"

struct tally progress;

void start_following(unsigned count)
{
    cpus =
        memset(aligned_alloc(_Alignof(struct cpu), count * sizeof *cpus), 0, count * sizeof *cpus);
    progress = (struct tally){&cpus->own_progress, sizeof *cpus, NULL};
    for (unsigned number = 0; number < count; number++) {
        cpus[number].number = (uint16_t)number;
        cpus[number].cell = tables->cells;
    }
}

/* A block that was cut short has been counted whole, so the rest is taken off. */
static struct stop take_stop(struct cpu *cpu)
{
    const struct block_of_code *block = block_of(cpu->cell);
    const struct guest_instruction *instructions = instructions_of(tables, block);
    struct stop stop = {cpu->cell, block->count, cpu->trap, cpu->loads};
    uint64_t passed = *cpu->progress % DETOUR;

    if (passed >= block->marks)
        return stop;
    for (stop.started = 1; !instructions[stop.started - 1].may_fault || passed--;)
        stop.started++;
    skip_part(cpu, cpu->cell, stop.started, block->count);
    return stop;
}

static bool is_known_vector(const struct block_of_code *block)
{
    return block->is_vector || block->is_reset ||
           (block->is_entry && tables->functions[block->function].origin);
}

static struct step find_step(struct cpu *cpu, struct stop *stop, struct block_of_code *next)
{
    const struct block_of_code *block = block_of(stop->cell);
    const struct node *node = &tables->nodes[stop->cell->node];
    enum move move = move_between(stop, next);
    struct step step;
    uint32_t caller;

    if (block->effect.role == ROLE_TRAP_RETURN && stop->started == block->count &&
        !(block->effect.is_conditional && move == MOVE_ON))
        return leave_trap(stop, next);
    if (move > MOVE_ANYWHERE)
        return step_after(stop, move, next);
    if (move && ends_trap(stop, next))
        return leave_trap(stop, next);
    if (is_known_vector(next) ||
        (node->is_user && next->image == KERNEL_IMAGE && block->image != KERNEL_IMAGE))
        return enter_trap(cpu, stop, next);
    /* Firmware may leave a CPU anywhere, until the kernel starts it. */
    if (!move && block->image == NO_GUEST_IMAGE && node->kind == NODE_START && !node->is_user)
        return step_after(stop, MOVE_JUMP, next);
    if (!move)
        return enter_trap(cpu, stop, next);
    step = step_after(stop, move, next);
    if (step.arrival != ARRIVE_UNMATCHED)
        return step;
    caller = node->is_user ? recall_caller(next) : 0;
    if (caller)
        return (struct step){{caller, stop->trap}, ARRIVE_BY_RETURN, false};
    step.context.trap = suspect_trap(stop, next);
    return step;
}

/* A return address that was loaded is used up by the next call or return. */
static bool keeps_loaded(const struct stop *stop, struct step step)
{
    const struct effect *effect = &block_of(stop->cell)->effect;
    bool is_tail_call = effect->role == ROLE_JUMP &&
                        (step.arrival == ARRIVE_BY_CALL || step.arrival == ARRIVE_BY_POINTER);

    return is_tail_call || (step.context.node == stop->cell->node && effect->role != ROLE_RETURN) ||
           stop->started < block_of(stop->cell)->count;
}

static __attribute__((noinline)) void follow(struct cpu *cpu, struct block_of_code *next)
{
    struct cell *from = cpu->cell;
    struct stop stop = {.cell = from};
    struct step step;
    bool is_call, is_whole = true;

    if (from->block) {
        stop = take_stop(cpu);
        is_whole = stop.started == block_of(from)->count;
        step = find_step(cpu, &stop, next);
    } else {
        cpu->progress = tally_of(&progress, cpu->number);
        next->is_reset = true;
        step = step_to_root(next, false, ARRIVE_FROM_NOWHERE);
    }
    is_call = step.arrival == ARRIVE_BY_CALL || step.arrival == ARRIVE_BY_POINTER;
    cpu->cell =
        find_cell(cpu, step.context.node, next, step.arrival, is_call ? stop.cell->block : 0);
    /* What a pointer leads to the first time may be a vector that is not yet known. */
    if (step.is_repeatable && is_whole && !stop.loads.has_return && cpu->cell->runs &&
        from->block) {
        from->next[1] = from->next[0];
        from->next[0] = (struct link){next, cpu->cell};
    }
    cpu->cell->runs++;
    cpu->trap = step.context.trap;
    cpu->loads = step.arrival < ARRIVE_BY_SYSCALL ? stop.loads : (struct loads){0};
    cpu->loads.has_return = cpu->loads.has_return && keeps_loaded(&stop, step);
    cpu->replayed = UINT64_MAX;
    *cpu->progress = cpu->loads.has_return ? DETOUR : 0;
}

void on_block(unsigned number, void *block)
{
    struct cpu *cpu = &cpus[number];
    const struct cell *cell = cpu->cell;
    struct cell *next;

    if (cell->next[0].block == block)
        next = cell->next[0].cell;
    else if (cell->next[1].block == block)
        next = cell->next[1].cell;
    else
        next = NULL;
    if (__builtin_expect(!next || *cpu->progress != cell->marks, 0)) {
        follow(cpu, block);
        return;
    }
    *cpu->progress = 0;
    cpu->cell = next;
    next->runs++;
}

/* QEMU leaves a block at an access to a device, and runs that one instruction with no callback but
 * this. An interrupt that it causes must not pass for a fault. */
void on_replay(unsigned number, uint32_t access, uint64_t address, void *block)
{
    (void)access, (void)address;
    if (block_of(cpus[number].cell) != block)
        cpus[number].replayed = ((const struct block_of_code *)block)->address;
}

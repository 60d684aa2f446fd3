#include "flow.h"

#include <string.h>

#include "../cpu/cpu.h"
#include "../cpu/disassemble.h"

#define VISITS_MAX 65536
#define NESTING_MAX 100
#define ENTRIES_MAX 64 /* of other functions; bytes that are no code may run through them all */

struct summary {
    bool has_exit, never_returns;
    struct value return_address;
    struct machine exit;
};

/* Control comes to an address. A doubtful way is one that may not exist, as after a call. */
struct arrival {
    uint64_t address;
    uint8_t skips;
    bool is_doubtful;
    struct machine machine;
};

/* Code that no path reached, and that a jump through a register is taken to lead to. */
struct switch_case {
    uint64_t address;
    uint32_t jump;
};

struct walk {
    struct follower *follower;
    const struct convention *convention;
    const struct symbol *function;
    bool uses_summaries;
    bool calls_itself; /* at a place within, from which a return is none of its own */
    bool is_settled;   /* so what a visit shows is final, and is recorded */
    struct flow flow;
    struct map places; /* of the visits */
    VECTOR(uint32_t) queue;
    VECTOR(struct arrival) postponed;
    VECTOR(uint32_t) switches; /* visits that may lead to code which nothing else does */
    unsigned entries;
};

static struct flow follow(struct follower *follower, const struct symbol *function,
                          bool uses_summaries);

bool is_cold_part(const struct symbol *symbol)
{
    return strstr(symbol->name, ".cold");
}

struct step take_step(struct follower *follower, uint64_t address, struct machine *machine)
{
    const struct elf_image *elf = follower->elf;
    struct step step = {
        follower->convention,
        {&elf->target, elf_section_at(elf, address), address, elf_mode_at(elf, address)},
        machine,
        &follower->decoder,
        .effect = effect_of(elf, address),
        .link = NO_REGISTER};

    if (step.at.section && step.at.section->code && step.at.mode != MODE_DATA)
        follower->convention->simulate(&step);
    return step;
}

static unsigned pushed_by_call(const struct convention *convention)
{
    return convention->links[0] == NO_REGISTER ? convention->word_bytes : 0;
}

static void move_sp(const struct convention *convention, struct machine *machine, uint64_t bytes)
{
    machine_set(convention, machine, convention->sp,
                plus(machine->registers[convention->sp], bytes));
}

/* What any function may do, from its entry to its return. */
static void obey_convention(const struct convention *convention, struct machine *machine)
{
    for (unsigned name = 0; name < MACHINE_REGISTERS; name++)
        if (!(convention->preserved >> name & 1))
            machine->registers[name] = UNKNOWN;
    move_sp(convention, machine, pushed_by_call(convention));
}

/* Most functions show what they do without a look at their own callees. */
static const struct summary *summary_of(struct follower *follower, const struct symbol *function)
{
    struct summary **summary;
    struct flow flow;

    if (!follower->summaries)
        follower->summaries = allocate(follower->elf->symbols.count, sizeof(struct summary *));
    summary = &follower->summaries[function - follower->elf->symbols.items];
    if (*summary || follower->nesting == NESTING_MAX)
        return *summary;
    *summary = allocate(1, sizeof **summary);
    flow = follow(follower, function, false);
    if (flow.has_strange_exit || flow.ends_with_call) {
        flow_free(&flow);
        follower->nesting++;
        flow = follow(follower, function, true);
        follower->nesting--;
    }
    **summary = (struct summary){flow.has_exit && !flow.has_strange_exit, !flow.may_return,
                                 flow.return_address, flow.exit};
    flow_free(&flow);
    return *summary;
}

/* A value of the callee's, in its caller's terms. */
static struct value translate(const struct convention *convention, const struct machine *at_call,
                              struct value value)
{
    uint64_t offset = (uint64_t)value.offset;

    if (value.kind == VALUE_ENTRY)
        return plus(at_call->registers[value.name], offset);
    if (value.kind == VALUE_STACKED)
        return machine_load(convention, at_call, plus(at_call->registers[convention->sp], offset));
    return UNKNOWN;
}

/* Hooks, and the helpers that save registers, do more to their caller than a function may. */
static void apply_summary(const struct convention *convention, struct machine *machine,
                          const struct machine *exit)
{
    const struct machine at_call = *machine;

    for (unsigned name = 0; name < MACHINE_REGISTERS; name++)
        if (!(convention->preserved >> name & 1))
            machine->registers[name] = translate(convention, &at_call, exit->registers[name]);
    machine_set(convention, machine, convention->sp,
                translate(convention, &at_call, exit->registers[convention->sp]));
    for (unsigned slot = 0; slot < MACHINE_SLOTS; slot++)
        if (exit->slots[slot].where.kind == VALUE_ENTRY && exit->slots[slot].where.offset < 0 &&
            exit->slots[slot].where.offset >= exit->registers[convention->sp].offset)
            machine_store(convention, machine,
                          translate(convention, &at_call, exit->slots[slot].where),
                          translate(convention, &at_call, exit->slots[slot].what));
}

static void enqueue(struct walk *walk, uint32_t index)
{
    if (!walk->flow.visits.items[index].is_queued)
        PUSH(walk->queue, index);
    walk->flow.visits.items[index].is_queued = true;
}

/* A doubtful way gives in to a sure one that has another stack pointer. */
static void arrive(struct walk *walk, const struct arrival *arrival)
{
    uint32_t *place;
    struct machine *known;
    struct value old, new = arrival->machine.registers[walk->convention->sp];

    if (walk->is_settled || walk->flow.visits.count == VISITS_MAX)
        return;
    place = map_at(&walk->places, arrival->address, arrival->skips);
    if (*place == MAP_ABSENT) {
        *place = (uint32_t)walk->flow.visits.count;
        PUSH(walk->flow.visits, (struct visit){arrival->address, .skips = arrival->skips,
                                               .machine = arrival->machine});
        enqueue(walk, *place);
        return;
    }
    known = &walk->flow.visits.items[*place].machine;
    old = known->registers[walk->convention->sp];
    if (!(arrival->is_doubtful && is_comparable(old, new) && !is_same(old, new)) &&
        machine_meet(walk->convention, known, &arrival->machine))
        enqueue(walk, *place);
}

static void add_transfer(struct walk *walk, const struct step *step, const struct symbol *to,
                         bool continues)
{
    if (walk->is_settled)
        PUSH(walk->flow.transfers,
             (struct transfer){step->at.address, to, !continues && step->effect.role == ROLE_CALL,
                               continues});
}

static bool is_tail_call(const struct elf_image *elf, const struct step *step,
                         const struct symbol *to, uint64_t address)
{
    const struct code_name *name = &elf->names.items[to->first_name];

    return step->effect.role == ROLE_JUMP && step->effect.target == address &&
           name->address == address && !is_cold_part(to) &&
           (name->type != STT_NOTYPE || name->binding != STB_LOCAL);
}

static void add_exit(struct walk *walk, const struct machine *machine)
{
    if (!walk->is_settled)
        return;
    if (walk->flow.has_exit)
        machine_meet(walk->convention, &walk->flow.exit, machine);
    else
        walk->flow.exit = *machine;
    walk->flow.has_exit = walk->flow.may_return = true;
}

/* Whether another function could begin here, and return in this one's place. */
static bool is_frameless(const struct convention *convention, const struct machine *machine)
{
    struct value sp = machine->registers[convention->sp];

    return is_same(sp, at_entry(convention->sp)) &&
           is_same(convention->links[0] == NO_REGISTER ? machine_load(convention, machine, sp)
                                                       : machine->registers[convention->links[0]],
                   return_address_at_entry(convention));
}

static void add_tail_call(struct walk *walk, const struct machine *machine)
{
    struct machine after = *machine;

    obey_convention(walk->convention, &after);
    add_exit(walk, &after);
}

static bool is_visited(const struct walk *walk, uint64_t address)
{
    for (uint32_t skips = 0; skips < 32; skips++)
        if (map_get(&walk->places, address, skips) != MAP_ABSENT)
            return true;
    return false;
}

static void go_on(struct walk *walk, const struct step *step, const struct arrival *next)
{
    const struct symbol *from = elf_symbol_at(walk->follower->elf, step->at.address);
    const struct symbol *to = elf_symbol_at(walk->follower->elf, next->address);
    bool is_entry = to && to->address == next->address && to->rank >= RANK_FUNCTION;

    /* A function may end with a call that does not return. */
    if (!is_same_function(from, to) && next->is_doubtful && (!to || is_entry))
        return;
    if (!is_same_function(from, to)) {
        bool continues = to && !is_tail_call(walk->follower->elf, step, to, next->address);

        add_transfer(walk, step, to, continues);
        if (!to || (is_entry && !continues && is_frameless(walk->convention, &next->machine))) {
            add_tail_call(walk, &next->machine);
            return;
        }
        if (is_entry && !is_visited(walk, next->address) && ++walk->entries > ENTRIES_MAX)
            return;
    }
    if (!next->is_doubtful)
        arrive(walk, next);
    else if (!walk->is_settled)
        PUSH(walk->postponed, *next);
}

static void note_switch(struct walk *walk, uint32_t index)
{
    EACH (other, walk->switches)
        if (*other == index)
            return;
    PUSH(walk->switches, index);
}

static uint64_t after_padding(struct walk *walk, uint64_t address)
{
    const struct symbol *function = elf_symbol_at(walk->follower->elf, address - 1);

    while (function && address - function->address < function->bytes) {
        struct machine scratch = {0};
        struct step step = take_step(walk->follower, address, &scratch);

        if (!step.is_padding || !step.effect.bytes ||
            map_get(&walk->places, address, 0) != MAP_ABSENT)
            break;
        address += step.effect.bytes;
    }
    return address;
}

static bool returns_for_caller(const struct convention *convention, const struct summary *callee,
                               const struct machine *at_call)
{
    return callee->has_exit && callee->return_address.kind == VALUE_ENTRY &&
           is_same(at_call->registers[callee->return_address.name],
                   return_address_at_entry(convention));
}

/* Returns whether the call comes back. One within a function is a jump, or a way to read the PC. */
static bool make_call(struct walk *walk, const struct step *step, struct arrival *next)
{
    const struct elf_image *elf = walk->follower->elf;
    const struct effect *effect = &step->effect;
    const struct symbol *to = effect->has_target ? elf_symbol_at(elf, effect->target) : NULL;
    bool is_entry = to && to->address == effect->target;
    const struct summary *summary;

    move_sp(walk->convention, &next->machine, -(uint64_t)pushed_by_call(walk->convention));
    if (step->link != NO_REGISTER)
        next->machine.registers[step->link] = UNKNOWN;
    if (!is_entry && is_same_function(to, elf_symbol_at(elf, step->at.address))) {
        walk->calls_itself |= effect->target != next->address;
        go_on(walk, step, &(struct arrival){effect->target, .machine = next->machine});
        move_sp(walk->convention, &next->machine, pushed_by_call(walk->convention));
        return effect->target != next->address;
    }
    summary = is_entry && walk->uses_summaries ? summary_of(walk->follower, to) : NULL;
    if (summary && returns_for_caller(walk->convention, summary, &next->machine)) {
        if (walk->is_settled)
            PUSH(walk->flow.transfers, (struct transfer){step->at.address, .to = to});
        add_tail_call(walk, &next->machine);
        return false;
    }
    add_transfer(walk, step, to, false);
    if (summary && summary->has_exit && summary->exit.registers[walk->convention->sp].kind)
        apply_summary(walk->convention, &next->machine, &summary->exit);
    else
        obey_convention(walk->convention, &next->machine);
    return !summary || !summary->never_returns;
}

/* Armv6-M's switch calls a helper, which reads the table that follows. */
static bool calls_switch_helper(const struct elf_image *elf, const struct step *step)
{
    const struct cpu_type *cpu = cpu_type_of(&elf->target);
    struct code_place after = step->at;

    after.address += step->effect.bytes;
    return cpu->table_at && cpu->table_at(elf, &after).entry_bytes;
}

static void call(struct walk *walk, uint32_t index, const struct step *step, struct arrival *next)
{
    const struct elf_image *elf = walk->follower->elf;
    uint64_t end = next->address;

    if (step->effect.is_conditional)
        go_on(walk, step, next);
    if (!make_call(walk, step, next))
        return;
    next->is_doubtful = true;
    if (calls_switch_helper(elf, step)) {
        note_switch(walk, index);
        return;
    }
    next->address = next->skips ? end : after_padding(walk, end);
    if (elf_mode_at(elf, next->address) == MODE_DATA)
        return;
    walk->flow.ends_with_call |=
        step->effect.has_target &&
        elf_symbol_at(elf, next->address) != elf_symbol_at(elf, step->at.address);
    go_on(walk, step, next);
    /* What looked like padding may be a part of the code, and then has the same frame. */
    if (walk->is_settled && next->address != end &&
        map_get(&walk->places, next->address, 0) != MAP_ABSENT)
        PUSH(walk->flow.visits,
             (struct visit){end, (uint8_t)(next->address - end), .machine = next->machine});
}

static void leave(struct walk *walk, uint32_t index, const struct step *step)
{
    const struct convention *convention = walk->convention;
    struct value sp = step->machine->registers[convention->sp];
    bool is_return = step->effect.role == ROLE_RETURN;

    if (is_same(step->destination, return_address_at_entry(convention)) ||
        (is_same(step->destination, at_entry(step->destination.name)) &&
         convention->other_returns >> step->destination.name & 1)) {
        walk->flow.return_address = step->destination;
        add_exit(walk, step->machine);
    } else if (!step->is_switch && !walk->flow.visits.items[index].leads_to_cases &&
               is_frameless(convention, step->machine)) {
        add_transfer(walk, step, NULL, false);
        add_tail_call(walk, step->machine);
    } else if (walk->calls_itself && is_return && is_comparable(sp, at_entry(convention->sp)) &&
               sp.offset < 0) {
        return;
    } else if (walk->is_settled && (is_return || !walk->flow.visits.items[index].leads_to_cases)) {
        walk->flow.may_return = true;
        walk->flow.has_strange_exit |= is_return || step->destination.kind == VALUE_STACKED;
        walk->flow.is_unbalanced |= is_return && is_comparable(sp, at_entry(convention->sp)) &&
                                    sp.offset != (int32_t)pushed_by_call(convention);
    }
    if (!is_return && !is_same(step->destination, walk->flow.return_address))
        note_switch(walk, index);
}

/* Either every instruction with the condition of an `it` runs, or every one with the other. */
static void fork_at_guard(struct walk *walk, const struct step *step, struct arrival *next)
{
    unsigned end = 1u << step->effect.guards;

    next->skips = (uint8_t)(end | step->elses);
    go_on(walk, step, next);
    next->skips ^= (uint8_t)(end - 1);
    go_on(walk, step, next);
}

/* Padding at a function's end leads nowhere, and a trap may not come back. */
static bool may_end_path(const struct elf_image *elf, const struct step *step)
{
    return step->is_trap ||
           (step->is_padding &&
            !is_same_function(elf_symbol_at(elf, step->at.address),
                              elf_symbol_at(elf, step->at.address + step->effect.bytes)));
}

static void branch(struct walk *walk, uint32_t index, const struct step *step, struct arrival *next)
{
    enum role role = step->effect.role;

    if (role == ROLE_JUMP && step->effect.has_target)
        go_on(walk, step, &(struct arrival){step->effect.target, .machine = next->machine});
    else if (role == ROLE_JUMP || role == ROLE_RETURN)
        leave(walk, index, step);
    walk->flow.is_handler |= role == ROLE_TRAP_RETURN;
    walk->flow.may_return |= role == ROLE_TRAP_RETURN;
    next->is_doubtful = may_end_path(walk->follower->elf, step);
    if (step->is_trap && !next->skips)
        next->address = after_padding(walk, next->address);
    if (falls_through(&step->effect))
        go_on(walk, step, next);
}

static void pass(struct walk *walk, uint32_t index)
{
    struct visit *visit = &walk->flow.visits.items[index];
    struct arrival next = {.skips = visit->skips > 3 ? visit->skips >> 1 : 0,
                           .machine = visit->machine};
    struct step step = take_step(walk->follower, visit->address, &next.machine);

    visit->is_queued = false;
    visit->bytes = step.effect.bytes;
    next.address = visit->address + visit->bytes;
    visit->is_plain = step.effect.role == ROLE_PLAIN && !step.is_trap && visit->bytes &&
                      elf_symbol_at(walk->follower->elf, visit->address) ==
                          elf_symbol_at(walk->follower->elf, next.address);
    if (!visit->bytes) {
        walk->flow.may_return |= step.at.mode != MODE_DATA;
    } else if (visit->skips & 1) {
        next.machine = visit->machine;
        go_on(walk, &step, &next);
    } else if (step.effect.guards) {
        fork_at_guard(walk, &step, &next);
    } else {
        (step.effect.role == ROLE_CALL ? call : branch)(walk, index, &step, &next);
    }
}

/* Sure ways go first. Returns whether there was anything to do. */
static bool run(struct walk *walk)
{
    bool has_run = walk->queue.count;

    while (walk->queue.count || walk->postponed.count) {
        struct arrival *lowest = walk->postponed.items, taken;

        if (walk->queue.count) {
            pass(walk, walk->queue.items[--walk->queue.count]);
            continue;
        }
        EACH (other, walk->postponed)
            lowest = other->address < lowest->address ? other : lowest;
        taken = *lowest;
        *lowest = walk->postponed.items[--walk->postponed.count];
        arrive(walk, &taken);
    }
    return has_run;
}

/* A jump with no frame may be a tail call, so any other is likelier. Then the nearest before. */
static uint32_t likeliest_switch(struct walk *walk, uint64_t address)
{
    uint32_t best = 0;
    uint64_t least = UINT64_MAX;

    EACH (index, walk->switches) {
        const struct visit *visit = &walk->flow.visits.items[*index];
        struct machine machine = visit->machine;
        struct step step = take_step(walk->follower, visit->address, &machine);
        uint64_t doubt = (uint32_t)(address - visit->address);

        if (!step.is_switch && is_frameless(walk->convention, &machine))
            doubt += 1ull << 32;
        if (doubt < least) {
            least = doubt;
            best = *index;
        }
    }
    return best;
}

static void enter_case(struct walk *walk, struct switch_case choice)
{
    struct visit *jump = &walk->flow.visits.items[choice.jump];
    struct arrival arrival = {choice.address, .is_doubtful = true, .machine = jump->machine};
    struct step step = take_step(walk->follower, jump->address, &arrival.machine);

    jump->leads_to_cases = true;
    if (step.effect.role == ROLE_CALL)
        obey_convention(walk->convention, &arrival.machine);
    arrive(walk, &arrival);
}

/* The tables of a switch are not read. Whatever has not been reached is taken for its cases. */
static void follow_cases(struct walk *walk)
{
    const struct symbol *function = walk->function;
    unsigned alignment = cpu_type_of(&walk->follower->elf->target)->alignment;
    VECTOR(struct switch_case) cases = {0};

    for (uint64_t address = function->address; address - function->address < function->bytes;) {
        struct machine scratch = {0};
        struct step step = take_step(walk->follower, address, &scratch);

        if (!step.effect.bytes && step.at.mode != MODE_DATA)
            break;
        if (step.effect.bytes && !step.is_padding && !is_visited(walk, address)) {
            struct switch_case choice = {address, likeliest_switch(walk, address)};

            PUSH(cases, choice);
            enter_case(walk, choice);
            run(walk);
        }
        address += step.effect.bytes ? step.effect.bytes : alignment - address % alignment;
    }
    do
        EACH (choice, cases)
            enter_case(walk, *choice);
    while (run(walk));
    free(cases.items);
}

static struct flow follow_paths(struct walk walk, bool with_cases)
{
    walk.flow.return_address = return_address_at_entry(walk.convention);
    arrive(&walk, &(struct arrival){walk.function->address, .machine = machine_at_entry()});
    run(&walk);
    if (with_cases && walk.switches.count)
        follow_cases(&walk);
    walk.is_settled = true;
    for (uint32_t index = 0, count = (uint32_t)walk.flow.visits.count; index < count; index++)
        if (!walk.flow.visits.items[index].is_plain)
            pass(&walk, index);
    if (walk.flow.visits.count >= VISITS_MAX || walk.entries > ENTRIES_MAX)
        walk.flow.may_return = walk.flow.has_strange_exit = walk.flow.is_unbalanced = true;
    map_free(&walk.places);
    free(walk.queue.items);
    free(walk.postponed.items);
    free(walk.switches.items);
    return walk.flow;
}

static struct flow follow(struct follower *follower, const struct symbol *function,
                          bool uses_summaries)
{
    struct walk walk = {follower, follower->convention, function, .uses_summaries = uses_summaries};
    struct flow flow = follow_paths(walk, true);
    bool has_cases = false;

    EACH (visit, flow.visits)
        has_cases |= visit->leads_to_cases;
    if (!flow.is_unbalanced || !has_cases || !uses_summaries)
        return flow;
    flow_free(&flow);
    return follow_paths(walk, false);
}

struct flow follow_function(struct follower *follower, const struct symbol *function)
{
    return follow(follower, function, true);
}

void flow_free(struct flow *flow)
{
    free(flow->visits.items);
    free(flow->transfers.items);
}

void follower_free(struct follower *follower)
{
    for (size_t index = 0; follower->summaries && index < follower->elf->symbols.count; index++)
        free(follower->summaries[index]);
    free(follower->summaries);
    x86_decoder_close(follower->decoder);
}

#include "routes.h"

#include <string.h>

#include "../cpu/cpu.h"
#include "pointers.h"

#define CALL_BYTES_MAX 7
#define CONTINUATIONS_MAX 4
#define SEARCHED_FUNCTIONS 512

/* Which calls a route may make from here. It may always jump. */
enum phase {
    ONLY_JUMPS,
    FROM_A_FRAME, /* it must make one, from a function that is linked in */
    FROM_NO_FRAME
};

struct stop {
    const struct symbol *function;
    enum phase phase;
    const struct passage *passage; /* by which it is left; null for the callee */
};

/* Counts the ways that it finds, and keeps the last. */
struct finds {
    unsigned count;
    struct route route;
};

struct search {
    struct rulebook *book;
    const struct symbol *callee;
    struct stop stops[ROUTE_STEPS_MAX];
    unsigned depth, searched;
    bool is_cut_short;
    struct finds by_name, to_pointer; /* the second end where a register says what comes next */
};

/* A direct call of a function's start is the likeliest reading of the bytes. */
static struct effect call_before(const struct elf_image *elf, uint64_t address)
{
    unsigned step = cpu_type_of(&elf->target)->alignment;
    struct effect found = {0};

    for (unsigned back = step; back <= CALL_BYTES_MAX; back += step) {
        struct effect effect = effect_of(elf, address - back);

        if (effect.role != ROLE_CALL || effect.bytes != back)
            continue;
        if (effect.has_target && elf_symbol_at(elf, effect.target))
            return effect;
        found = effect_is(ROLE_CALL);
    }
    return found;
}

bool follows_call(const struct rulebook *book, uint64_t address)
{
    return call_before(book->program->elf, address).role == ROLE_CALL;
}

bool calls_by_name(const struct rulebook *book, uint64_t address, const struct symbol *function)
{
    struct effect call = call_before(book->program->elf, address);

    return function && call.has_target && call.target == function->address;
}

bool calls_by_pointer(const struct rulebook *book, uint64_t address)
{
    struct effect call = call_before(book->program->elf, address);

    return call.role == ROLE_CALL && !call.has_target;
}

static bool makes_tail_call(struct rulebook *book, const struct symbol *function, unsigned depth)
{
    const struct function_facts *facts = facts_of(book, function);

    EACH (passage, facts->passages)
        if (!passage->is_call &&
            (!passage->continues || (depth && makes_tail_call(book, passage->to, depth - 1))))
            return true;
    return false;
}

bool may_lead_on(struct rulebook *book, uint64_t address)
{
    struct effect call = call_before(book->program->elf, address);

    return !call.has_target ||
           makes_tail_call(book, elf_symbol_at(book->program->elf, call.target), CONTINUATIONS_MAX);
}

static bool enter(struct search *search, struct stop stop)
{
    for (unsigned index = 0; index < search->depth; index++)
        if (is_same_function(search->stops[index].function, stop.function) &&
            search->stops[index].phase == stop.phase)
            return false;
    if (search->depth == ROUTE_STEPS_MAX || ++search->searched > SEARCHED_FUNCTIONS) {
        search->is_cut_short = true;
        return false;
    }
    search->stops[search->depth++] = stop;
    return true;
}

static bool is_same_route(const struct elf_image *elf, const struct route *a, const struct route *b)
{
    for (unsigned step = 0; step < a->count && a->count == b->count; step++)
        if (elf_symbol_at(elf, a->sites[step]) != elf_symbol_at(elf, b->sites[step]))
            return false;
    return a->count == b->count;
}

static void add_find(const struct search *search, struct finds *finds)
{
    struct route route = {0};

    for (const struct stop *stop = search->stops; stop < search->stops + search->depth; stop++)
        if (stop->passage && !stop->passage->continues)
            route.sites[route.count++] = stop->passage->site;
    finds->count +=
        !finds->count || !is_same_route(search->book->program->elf, &route, &finds->route);
    finds->route = route;
}

static void search_from(struct search *search, struct stop stop)
{
    const struct function_facts *facts;

    if (is_same_function(stop.function, search->callee) && stop.phase != FROM_A_FRAME) {
        add_find(search, &search->by_name);
        return;
    }
    if (!enter(search, stop))
        return;
    facts = facts_of(search->book, stop.function);
    EACH (passage, facts->passages) {
        struct stop next = {passage->to, .phase = passage->is_call ? FROM_NO_FRAME : stop.phase};

        if (passage->is_call && (stop.phase == ONLY_JUMPS ||
                                 (passage->chain == CHAIN_LINKED) != (stop.phase == FROM_A_FRAME)))
            continue;
        search->stops[search->depth - 1].passage = passage;
        if (passage->to)
            search_from(search, next);
        else
            add_find(search, &search->to_pointer);
    }
    search->depth--;
}

/* The path runs backwards here: its first stop is the callee. */
static void search_pointers(struct search *search, const struct symbol *function,
                            const struct passage *passage)
{
    function_list jumpers;

    if (!enter(search, (struct stop){function, ONLY_JUMPS, passage}))
        return;
    if (is_pointed_to(search->book, function))
        add_find(search, &search->by_name);
    jumpers = jumpers_to(search->book, function);
    EACH (jumper, jumpers)
        search_pointers(search, *jumper, jump_between(search->book, *jumper, function));
    free(jumpers.items);
    search->depth--;
}

/* Continues a route that ends with a call or a jump through a register. */
static struct route through_pointer(struct rulebook *book, struct route route,
                                    const struct symbol *callee)
{
    struct search search = {book, .callee = callee};
    function_list jumpers = jumpers_to(book, callee);
    const struct route *found = &search.by_name.route;

    free(jumpers.items);
    if (!jumpers.count)
        return route;
    search_pointers(&search, callee, NULL);
    if (search.by_name.count != 1 || search.is_cut_short ||
        route.count + found->count > ROUTE_STEPS_MAX)
        route.gap = search.by_name.count ? GAP_SEVERAL_WAYS : GAP_NO_WAY;
    for (unsigned step = found->count; !route.gap && step > 0; step--)
        route.sites[route.count++] = found->sites[step - 1];
    return route;
}

static bool may_be_reached_by_pointer(struct rulebook *book, const struct symbol *callee)
{
    struct search search = {book, .callee = callee};

    search_pointers(&search, callee, NULL);
    return search.by_name.count || search.is_cut_short;
}

static struct route from_target(struct rulebook *book, const struct symbol *target,
                                const struct symbol *callee, bool has_skipped)
{
    struct search search = {book, .callee = callee};
    struct route unsure = {{target->address}, 1, GAP_SEVERAL_WAYS};

    search_from(&search, (struct stop){target, .phase = has_skipped ? FROM_A_FRAME : ONLY_JUMPS});
    if (search.is_cut_short)
        return unsure;
    if (search.to_pointer.count && may_be_reached_by_pointer(book, callee))
        return search.by_name.count + search.to_pointer.count == 1 && !has_skipped
                   ? through_pointer(book, search.to_pointer.route, callee)
                   : unsure;
    if (search.by_name.count)
        return search.by_name.count == 1 ? search.by_name.route : unsure;
    /* A jump through a register may be a linker's veneer, which holds the address in pieces. */
    if (search.to_pointer.count == 1 && !has_skipped)
        return search.to_pointer.route;
    /* powerpc's hook leaves, in its own link word, that of a caller which has no frame yet. */
    EACH (passage, facts_of(book, target)->passages)
        if (!has_skipped && passage->is_call && passage->chain == CHAIN_SKIPS &&
            is_same_function(passage->to, callee) && book->follower.convention->has_back_chain)
            return (struct route){{passage->site}, 1, GAP_NONE};
    if (has_skipped && !(unsure = from_target(book, target, callee, false)).gap)
        return unsure;
    return (struct route){{target->address}, has_skipped, GAP_NO_WAY};
}

/* The file has no-ops where the running kernel jumps to this hook, at the start of any function. */
static struct route to_patched_hook(struct rulebook *book, uint64_t site, struct effect call)
{
    struct route route = {{call.target}, call.has_target, GAP_NONE};

    if (may_lead_on(book, site + 1))
        route.gap = GAP_SEVERAL_WAYS;
    return route;
}

struct route route_between(struct rulebook *book, uint64_t site, const struct symbol *callee,
                           bool has_skipped)
{
    const struct elf_image *elf = book->program->elf;
    uint32_t subkey = 2 * (uint32_t)symbol_index(book->program, callee) + has_skipped;
    uint32_t place = map_get(&book->route_places, site, subkey);
    struct route route = {0};
    struct effect call;

    if (place != MAP_ABSENT)
        return book->routes.items[place];
    call = call_before(elf, site + 1);
    if (strcmp(callee->name, "kprof_patched_entry") == 0)
        route = to_patched_hook(book, site, call);
    else if (call.has_target)
        route = from_target(book, elf_symbol_at(elf, call.target), callee, has_skipped);
    else if (call.role == ROLE_CALL && has_skipped)
        route.gap = GAP_SEVERAL_WAYS;
    else if (call.role == ROLE_CALL && !elf->is_relocatable)
        route = through_pointer(book, route, callee);
    *map_at(&book->route_places, site, subkey) = (uint32_t)book->routes.count;
    PUSH(book->routes, route);
    return route;
}

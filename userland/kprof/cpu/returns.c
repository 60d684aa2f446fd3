#include "returns.h"

#include "../base/map.h"
#include "cpu.h"

#define CALL_BYTES_MAX 7 /* without prefixes */
#define SEARCHED_FUNCTIONS 64

bool begins_function(const struct elf_image *elf, uint64_t address)
{
    const struct symbol *symbol = elf_symbol_at(elf, address);

    return symbol && symbol->address == address;
}

bool may_follow_call(const struct elf_image *elf, uint64_t address)
{
    unsigned step = cpu_type_of(&elf->target)->alignment;

    for (unsigned back = step; back <= CALL_BYTES_MAX; back += step) {
        struct effect effect = effect_of(elf, address - back);

        if (effect.role == ROLE_CALL && effect.bytes == back)
            return true;
    }
    return false;
}

/* The instruction that ends at an address, or null. */
static const struct instruction *instruction_before(struct program *program, uint64_t address)
{
    const struct symbol *function = elf_symbol_at(program->elf, address - 1);
    const instruction_list *code = function ? listing_of(program, function) : NULL;
    const struct instruction *next;

    if (!code || !code->count)
        return NULL;
    next = instruction_at(code, address);
    next = next ? next - 1 : &code->items[code->count - 1];
    return next->address + next->bytes == address ? next : NULL;
}

bool surely_follows_call(struct program *program, uint64_t address)
{
    const struct instruction *before = instruction_before(program, address);

    return before && before->effect.role == ROLE_CALL;
}

struct search {
    struct program *program;
    const struct symbol *callee;
    struct map seen;
    bool is_found, is_unsure;
};

static void search_in(struct search *search, const struct symbol *function, bool follows_calls)
{
    const struct elf_image *elf = search->program->elf;
    const instruction_list *code;

    search->is_found |= function == search->callee;
    search->is_unsure |= !function || search->seen.count == SEARCHED_FUNCTIONS;
    if (search->is_found || !function || search->seen.count == SEARCHED_FUNCTIONS ||
        map_get(&search->seen, function->address, follows_calls) != MAP_ABSENT)
        return;
    *map_at(&search->seen, function->address, follows_calls) = true;
    code = listing_of(search->program, function);
    search->is_unsure |= !code->count;
    EACH (instruction, *code) {
        const struct effect *effect = &instruction->effect;

        if (effect->role != ROLE_JUMP && (effect->role != ROLE_CALL || !follows_calls))
            continue;
        if (!effect->has_target)
            search->is_unsure = true;
        else if (elf_symbol_at(elf, effect->target) != function)
            search_in(search, elf_symbol_at(elf, effect->target),
                      follows_calls && effect->role == ROLE_JUMP);
    }
    /* Assembly may run on past a label. */
    if (function->rank < RANK_FUNCTION && code->count &&
        falls_through(&code->items[code->count - 1].effect))
        search_in(search, elf_symbol_at(elf, function->address + function->bytes), follows_calls);
}

/* A function's last instruction calls something that never returns. Is that the callee? */
static enum verdict judge_last_call(struct program *program, const struct effect *call,
                                    const struct symbol *callee, bool may_skip)
{
    struct search search = {program, .callee = callee};

    if (!callee || !call->has_target)
        return VERDICT_UNSURE;
    search_in(&search, elf_symbol_at(program->elf, call->target), may_skip);
    map_free(&search.seen);
    return search.is_found ? VERDICT_CALL : search.is_unsure ? VERDICT_UNSURE : VERDICT_NO_CALL;
}

enum verdict judge_return(struct program *program, uint64_t address, const struct symbol *callee,
                          bool may_skip)
{
    const struct elf_image *elf = program->elf;
    bool is_start = begins_function(elf, address);
    uint64_t bytes = 1;
    const struct instruction *before;

    if (!cpu_type_of(&elf->target)->effect_at || !elf_code(elf, address, &bytes))
        return is_start ? VERDICT_UNSURE : VERDICT_CALL;
    if (may_follow_call(elf, address) != is_start)
        return is_start ? VERDICT_NO_CALL : VERDICT_CALL;
    before = instruction_before(program, address);
    /* Within a function, a jump may be a call made by hand. */
    if (!is_start)
        return before && before->effect.role != ROLE_JUMP ? VERDICT_NO_CALL : VERDICT_CALL;
    if (!before)
        return VERDICT_UNSURE;
    return before->effect.role == ROLE_CALL
               ? judge_last_call(program, &before->effect, callee, may_skip)
               : VERDICT_NO_CALL;
}

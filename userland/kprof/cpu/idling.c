#include "idling.h"

#define CALLEE_DEPTH 4
#define CALLER_DEPTH 3

static const uint8_t *pasts_of(struct idling *idling, const struct symbol *function,
                               unsigned depth);

void idling_free(struct idling *idling)
{
    for (size_t index = 0; idling->pasts && index < idling->program->elf->symbols.count; index++)
        free(idling->pasts[index]);
    free(idling->pasts);
}

/* A callee that is out of reach, or never seems to return, is taken to change nothing. */
static unsigned past_through(struct idling *idling, const struct symbol *callee, unsigned before,
                             unsigned depth)
{
    unsigned after =
        depth ? pasts_of(idling, callee, depth - 1)[listing_of(idling->program, callee)->count] : 0;

    return !after || after & PAST_ENTRY ? (after & ~(unsigned)PAST_ENTRY) | before : after;
}

static unsigned past_beyond(struct idling *idling, const struct symbol *function,
                            const struct instruction *instruction, unsigned before, unsigned depth)
{
    const struct symbol *callee = destination_of(idling->program, function, instruction);
    enum role role = instruction->effect.role;
    unsigned after = role == ROLE_HALT                          ? PAST_HALT
                     : role == ROLE_MASK || role == ROLE_UNMASK ? PAST_WORK
                     : callee ? past_through(idling, callee, before, depth)
                              : before;

    return instruction->effect.is_conditional ? after | before : after;
}

/* Carries each instruction's past to its successors. Returns whether any learnt something. */
static bool spread(struct idling *idling, const struct symbol *function, uint8_t *pasts,
                   unsigned depth)
{
    const instruction_list *code = listing_of(idling->program, function);
    bool has_changed = false;

    EACH (instruction, *code) {
        const struct instruction *next[2];
        unsigned past =
            past_beyond(idling, function, instruction, pasts[instruction - code->items], depth);

        for (unsigned count = successors_of(code, instruction, next); count--;) {
            uint8_t *known = &pasts[next[count] - code->items];

            has_changed |= next[count] <= instruction && past & ~*known;
            *known |= (uint8_t)past;
        }
        if (instruction->effect.role == ROLE_RETURN ||
            (instruction->effect.role == ROLE_JUMP &&
             destination_of(idling->program, function, instruction)))
            pasts[code->count] |= (uint8_t)past;
    }
    return has_changed;
}

static const uint8_t *pasts_of(struct idling *idling, const struct symbol *function, unsigned depth)
{
    uint8_t **pasts;

    if (!idling->pasts)
        idling->pasts = allocate(idling->program->elf->symbols.count, sizeof *idling->pasts);
    pasts = &idling->pasts[symbol_index(idling->program, function)];
    if (!*pasts) {
        *pasts = allocate(listing_of(idling->program, function)->count + 1, 1);
        **pasts = PAST_ENTRY;
        while (spread(idling, function, *pasts, depth))
            continue;
    }
    return *pasts;
}

unsigned past_before(struct idling *idling, const struct symbol *function,
                     const struct instruction *instruction)
{
    return pasts_of(idling, function,
                    CALLEE_DEPTH)[instruction - listing_of(idling->program, function)->items];
}

unsigned past_after(struct idling *idling, const struct symbol *function)
{
    return past_through(idling, function, PAST_ENTRY, CALLEE_DEPTH);
}

static unsigned search_callers(struct idling *idling, const struct symbol *function, unsigned depth)
{
    reference_list references = references_to(idling->program, function);
    unsigned all = 0;

    EACH (reference, references) {
        if (reference > references.items && reference[-1].from == reference->from)
            continue;
        EACH (instruction, *listing_of(idling->program, reference->from)) {
            unsigned past;

            if (destination_of(idling->program, reference->from, instruction) != function)
                continue;
            past = past_before(idling, reference->from, instruction);
            all |= past & PAST_HALT ? PAST_HALT
                   : past == PAST_ENTRY && depth
                       ? search_callers(idling, reference->from, depth - 1)
                       : PAST_WORK;
        }
    }
    return all ? all : PAST_WORK;
}

unsigned past_of_callers(struct idling *idling, const struct symbol *function)
{
    return search_callers(idling, function, CALLER_DEPTH);
}

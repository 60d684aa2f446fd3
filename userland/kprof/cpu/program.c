#include "program.h"

#include "cpu.h"

#define FUNCTION_BYTES_MAX (256 * 1024)

void program_free(struct program *program)
{
    for (size_t index = 0; program->listings && index < program->elf->symbols.count; index++)
        instructions_free(&program->listings[index]);
    free(program->listings);
    free(program->references.items);
}

const instruction_list *listing_of(struct program *program, const struct symbol *function)
{
    instruction_list *listing;

    if (!program->listings)
        program->listings = allocate(program->elf->symbols.count, sizeof *program->listings);
    listing = &program->listings[symbol_index(program, function)];
    if (!listing->count && function->bytes <= FUNCTION_BYTES_MAX)
        *listing = disassemble(program->elf, function->address, function->bytes);
    return listing;
}

const struct symbol *destination_of(const struct program *program, const struct symbol *function,
                                    const struct instruction *instruction)
{
    const struct symbol *target = instruction->effect.has_target
                                      ? elf_symbol_at(program->elf, instruction->effect.target)
                                      : NULL;

    return target == function ? NULL : target;
}

static void scan_function(struct program *program, const struct symbol *function, unsigned step)
{
    uint64_t bytes = function->bytes;
    const uint8_t *code = elf_code(program->elf, function->address, &bytes);

    for (uint64_t offset = 0; code && offset < bytes; offset += step) {
        /* On x86, only these begin a call or a jump that reaches far. */
        if (step == 1 && code[offset] >> 1 != 0xe8 >> 1 && code[offset] != 0x0f)
            continue;

        struct effect effect = effect_of(program->elf, function->address + offset);
        /* On x86, too many other bytes look like a short jump. */
        bool is_likely = effect.has_target && (step > 1 || effect.bytes > 4);
        const struct symbol *target = is_likely ? elf_symbol_at(program->elf, effect.target) : NULL;

        if (target && target->address == effect.target &&
            (target != function || effect.role == ROLE_CALL))
            PUSH(program->references,
                 (struct reference){function, target, effect.role == ROLE_JUMP});
    }
}

static int compare_references(const void *a, const void *b)
{
    const struct reference *left = a, *right = b;

    if (left->to != right->to)
        return COMPARE(left->to, right->to);
    return left->from != right->from ? COMPARE(left->from, right->from)
                                     : COMPARE(left->is_jump, right->is_jump);
}

/* The index of the first reference to a symbol from this one on. */
static size_t first_reference(const reference_list *references, const struct symbol *to)
{
    size_t low = 0, high = references->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (references->items[middle].to < to)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

reference_list references_to(struct program *program, const struct symbol *function)
{
    size_t first, count;

    if (!program->is_scanned) {
        program->is_scanned = true;
        EACH (symbol, program->elf->symbols)
            scan_function(program, symbol, cpu_type_of(&program->elf->target)->alignment);
        SORT(program->references, compare_references);
    }
    first = first_reference(&program->references, function);
    count = first_reference(&program->references, function + 1) - first;
    return (reference_list){count ? program->references.items + first : NULL, count, 0};
}

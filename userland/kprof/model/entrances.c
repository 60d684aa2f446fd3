#include "entrances.h"

#include <string.h>

#include "../cpu/cpu.h"

#define SEARCHED_FUNCTIONS 256
#define STUB_PIECES 4
#define REACH_ANY (REACH_UNKNOWN | REACH_POINTER)

enum trait {
    TRAIT_HOOKED = 1,
    TRAIT_REPORTS = 2, /* it leads to a trap call through code without hooks */
    TRAIT_TRACED = 4
};

static const char instrument_hook[] = "__cyg_profile_func_enter";

static bool is_pg_hook(const char *name)
{
    return strcmp(name, "__fentry__") == 0 || strcmp(name, "mcount") == 0 ||
           strcmp(name, "_mcount") == 0 || strcmp(name, "kprof_mcount") == 0 ||
           strcmp(name, "__gnu_mcount_nc") == 0;
}

static bool is_pg_exit_hook(const char *name)
{
    return strcmp(name, "__return__") == 0 || strcmp(name, "mexitcount") == 0;
}

static bool is_entry_hook(const char *name)
{
    return strcmp(name, instrument_hook) == 0 || is_pg_hook(name);
}

static bool is_exit_hook(const char *name)
{
    return strcmp(name, "__cyg_profile_func_exit") == 0 || is_pg_exit_hook(name);
}

static bool is_trap_call(const char *name)
{
    return strcmp(name, "kprof_trap_enter") == 0 || strcmp(name, "kprof_trap_leave") == 0;
}

/* Nothing that these call has hooks. */
static bool is_recorder(const char *name)
{
    return is_entry_hook(name) || is_exit_hook(name) || is_trap_call(name) ||
           strcmp(name, "kprof_thread_switch") == 0 || strcmp(name, "kprof_thread_exit") == 0 ||
           strcmp(name, "kprof_thread_name") == 0 || strcmp(name, "kprof_mark") == 0;
}

static uint8_t *traits_of(const struct entrances *entrances, const struct symbol *function)
{
    return &entrances->traits[symbol_index(&entrances->program, function)];
}

static void mark_reporters(struct entrances *entrances, const struct symbol *callee, unsigned depth)
{
    reference_list references = references_to(&entrances->program, callee);

    EACH (reference, references) {
        uint8_t *traits = traits_of(entrances, reference->from);
        bool passes_it_on = depth && !(*traits & (TRAIT_REPORTS | TRAIT_HOOKED));

        entrances->has_trap_calls = true;
        *traits |= TRAIT_REPORTS;
        if (passes_it_on)
            mark_reporters(entrances, reference->from, depth - 1);
    }
}

static void mark_hooked(struct entrances *entrances, const struct symbol *hook)
{
    reference_list references = references_to(&entrances->program, hook);

    EACH (reference, references) {
        entrances->has_hooks |= !is_entry_hook(reference->from->name);
        *traits_of(entrances, reference->from) |= TRAIT_HOOKED;
    }
}

struct entrances *entrances_open(const struct analysis *analysis)
{
    struct entrances *entrances = allocate(1, sizeof *entrances);
    const struct elf_image *elf = analysis->profile->images.count ? analysis->elves[0] : NULL;
    bool has_pg_events = false; /* without its exit hook, -pg's only counts, as for a stub */

    if (!elf)
        return entrances;
    entrances->program.elf = elf;
    entrances->markers = analysis->profile->images.items->markers;
    entrances->vectors = find_vector_table(elf);
    entrances->traits = allocate(elf->symbols.count, 1);
    EACH (symbol, elf->symbols)
        has_pg_events |= is_pg_exit_hook(symbol->name);
    EACH (symbol, elf->symbols)
        if (is_entry_hook(symbol->name) && (has_pg_events || !is_pg_hook(symbol->name)))
            mark_hooked(entrances, symbol);
    EACH (symbol, elf->symbols)
        if (is_trap_call(symbol->name))
            mark_reporters(entrances, symbol, STUB_PIECES);
    return entrances;
}

void entrances_close(struct entrances *entrances)
{
    if (!entrances)
        return;
    program_free(&entrances->program);
    map_free(&entrances->reaches);
    free(entrances->vectors.items);
    free(entrances->traits);
    free(entrances);
}

/* Null unless it is the kernel's, and has hooks. */
static const struct symbol *hooked_symbol(const struct entrances *entrances,
                                          const struct function *function)
{
    const struct symbol *symbol = entrances->has_hooks && function->image == KERNEL_IMAGE
                                      ? elf_symbol_at(entrances->program.elf, function->address)
                                      : NULL;

    return symbol && *traits_of(entrances, symbol) & TRAIT_HOOKED ? symbol : NULL;
}

void mark_as_traced(struct entrances *entrances, const struct function *function)
{
    const struct symbol *symbol = hooked_symbol(entrances, function);

    if (symbol)
        *traits_of(entrances, symbol) |= TRAIT_TRACED;
}

static void add_kind(struct entrance *entrance, enum handler_kind kind, unsigned number)
{
    if (entrance->kind && entrance->number != number)
        number = 0;
    if (entrance->kind && entrance->kind != kind)
        kind = entrance->kind <= HANDLER_TRAP && kind <= HANDLER_TRAP ? HANDLER_TRAP : HANDLER_ANY;
    entrance->kind = kind;
    entrance->number = number;
}

/* Without eintr, the other markers are stand-ins. So is `user` if it is named kprof_user. */
static enum handler_kind kind_by_markers(const struct entrances *entrances, uint64_t address)
{
    const uint64_t *markers = entrances->markers;
    const struct symbol *user = elf_symbol_at(entrances->program.elf, markers[KPROF_MARKER_USER]);

    if (address >= markers[KPROF_MARKER_EINTR])
        return HANDLER_NONE;
    if (markers[KPROF_MARKER_BINTR] && address >= markers[KPROF_MARKER_BINTR])
        return HANDLER_INTERRUPT;
    if (markers[KPROF_MARKER_BTRAP] && address >= markers[KPROF_MARKER_BTRAP])
        return HANDLER_TRAP;
    return user && address >= user->address && strncmp(user->name, "kprof_user", 10) != 0
               ? HANDLER_SYSCALL
               : HANDLER_NONE;
}

/* Whether the CPU itself enters it, as the markers or the vector table show. */
static bool add_stub(const struct entrances *entrances, const struct symbol *function,
                     struct entrance *entrance)
{
    enum handler_kind kind = kind_by_markers(entrances, function->address);
    bool is_vector = false;

    for (unsigned number = 0; number < entrances->vectors.count; number++) {
        if (entrances->vectors.items[number] != function)
            continue;
        is_vector = true;
        add_kind(entrance,
                 number == EXCEPTION_NMI || number >= EXCEPTION_PENDSV ? HANDLER_INTERRUPT
                 : number == EXCEPTION_SVC                             ? HANDLER_SYSCALL
                                                                       : HANDLER_TRAP,
                 number);
    }
    if (kind && !is_vector)
        add_kind(entrance, kind, 0);
    return kind || is_vector;
}

/* Whether it can end in a return from a trap, and in no other. A stub may be in several pieces. */
static bool returns_from_trap(struct entrances *entrances, const struct symbol *function,
                              unsigned pieces)
{
    struct program *program = &entrances->program;
    const instruction_list *code = function && pieces ? listing_of(program, function) : NULL;
    bool does = false;

    if (!code || !code->count)
        return false;
    EACH (instruction, *code) {
        if (instruction->effect.role == ROLE_RETURN)
            return false;
        does |= instruction->effect.role == ROLE_TRAP_RETURN ||
                (instruction->effect.role == ROLE_JUMP &&
                 returns_from_trap(entrances, destination_of(program, function, instruction),
                                   pieces - 1));
    }
    return does || (function->rank < RANK_FUNCTION &&
                    code->items[code->count - 1].effect.role < ROLE_CALL &&
                    returns_from_trap(
                        entrances, elf_symbol_at(program->elf, function->address + function->bytes),
                        pieces - 1));
}

/* A function with GCC's `interrupt` attribute has an exit hook. One that starts a program has not.
 */
static bool is_own_stub(struct entrances *entrances, const struct symbol *function)
{
    EACH (instruction, *listing_of(&entrances->program, function)) {
        const struct symbol *callee = destination_of(&entrances->program, function, instruction);

        if (callee && is_exit_hook(callee->name))
            return returns_from_trap(entrances, function, 1);
    }
    return false;
}

struct ascent {
    struct entrances *entrances;
    struct entrance entrance;
    struct map seen;
};

/* Climbs through the code without hooks that leads to a function. */
static void ascend(struct ascent *ascent, const struct symbol *function)
{
    struct entrances *entrances = ascent->entrances;
    struct entrance *entrance = &ascent->entrance;
    reference_list references = references_to(&entrances->program, function);
    bool is_first = !ascent->seen.count, is_stub;
    unsigned traits = *traits_of(entrances, function);

    if (map_get(&ascent->seen, function->address, 0) != MAP_ABSENT)
        return;
    *map_at(&ascent->seen, function->address, 0) = true;
    if (traits & TRAIT_REPORTS || ascent->seen.count > SEARCHED_FUNCTIONS ||
        (traits & TRAIT_HOOKED && !is_first && !kind_by_markers(entrances, function->address))) {
        entrance->has_other_callers = true;
        entrance->is_hidden = false;
        return;
    }
    is_stub = add_stub(entrances, function, entrance);
    if (!is_stub && !entrances->has_trap_calls && !entrances->markers[KPROF_MARKER_EINTR] &&
        (is_first ? !references.count && is_own_stub(entrances, function)
                  : returns_from_trap(entrances, function, STUB_PIECES))) {
        add_kind(entrance, HANDLER_ANY, 0);
        is_stub = true;
    }
    entrance->has_other_callers |= !is_stub && !references.count;
    /* Other stubs jump to a stub. But C may call a handler, or code that ends in a trap return. */
    EACH (reference, references)
        if (!is_stub || !reference->is_jump || entrance->kind != HANDLER_ANY)
            ascend(ascent, reference->from);
}

struct entrance entrance_of(struct entrances *entrances, const struct function *function)
{
    const struct symbol *symbol = hooked_symbol(entrances, function);
    struct ascent ascent = {entrances, .entrance = {.is_hidden = symbol}};

    if (symbol)
        ascend(&ascent, symbol);
    map_free(&ascent.seen);
    return ascent.entrance;
}

struct descent {
    struct entrances *entrances;
    const char *wanted;
    struct map seen;
    unsigned reach;
};

/* A compiler's clone of f, such as f.isra.0, may report itself as f. */
static bool is_same_stem(const char *a, const char *b)
{
    return strcspn(a, ".") == strcspn(b, ".") && strncmp(a, b, strcspn(a, ".")) == 0;
}

/* C libraries put more before and after these names. */
static unsigned jump_reach(const char *name)
{
    if (strstr(name, "longjmp"))
        return REACH_LONGJMP | REACH_UNKNOWN;
    return strstr(name, "setjmp") ? REACH_SETJMP : 0;
}

/* A traced callee's calls come after its own entry. Its tail calls come after its exit. */
static void descend(struct descent *descent, const struct symbol *function, bool follows_calls)
{
    struct program *program = &descent->entrances->program;
    const instruction_list *code = listing_of(program, function);
    unsigned entry_hooks = 0;

    if (map_get(&descent->seen, function->address, follows_calls) != MAP_ABSENT)
        return;
    *map_at(&descent->seen, function->address, follows_calls) = true;
    if (follows_calls && jump_reach(function->name)) {
        descent->reach |= jump_reach(function->name);
        if (descent->seen.count > 1)
            return;
    }
    if (!code->count || descent->seen.count > SEARCHED_FUNCTIONS) {
        descent->reach |= REACH_ANY;
        return;
    }
    EACH (instruction, *code) {
        const struct effect *effect = &instruction->effect;
        const struct symbol *callee = destination_of(program, function, instruction);
        bool is_local = effect->has_target && effect->target - function->address < function->bytes;

        if (effect->role == ROLE_TRAP_RETURN && follows_calls)
            descent->reach |= REACH_TRAP_RETURN;
        if (effect->role != ROLE_JUMP && (effect->role != ROLE_CALL || !follows_calls))
            continue;
        /* A call into its own middle reads the pc, or is a thunk for a call through a pointer. */
        if (!callee && (!is_local || (effect->role == ROLE_CALL &&
                                      effect->target != instruction->address + instruction->bytes)))
            descent->reach |= effect->role == ROLE_CALL && (is_local || !effect->has_target)
                                  ? REACH_ANY
                                  : REACH_UNKNOWN;
        else if (callee && is_same_stem(callee->name, descent->wanted))
            descent->reach |= REACH_NAMED;
        else if (callee && is_recorder(callee->name))
            entry_hooks += strcmp(callee->name, instrument_hook) == 0;
        else if (callee)
            descend(descent, callee, !(*traits_of(descent->entrances, callee) & TRAIT_TRACED));
    }
    /* -finstrument-functions also hooks what it inlines. And assembly may run on past a label. */
    if (entry_hooks > 1 ||
        (function->rank < RANK_FUNCTION && code->items[code->count - 1].effect.role < ROLE_CALL))
        descent->reach |= REACH_ANY;
}

unsigned reach_of(struct entrances *entrances, const struct function *from,
                  const struct function *to)
{
    const struct symbol *caller = hooked_symbol(entrances, from);
    const struct symbol *callee = hooked_symbol(entrances, to);
    uint32_t *reach;

    if (!caller || !callee)
        return REACH_ANY;
    reach = map_at(&entrances->reaches, caller->address,
                   (uint32_t)symbol_index(&entrances->program, callee));
    if (*reach == MAP_ABSENT) {
        struct descent descent = {entrances, .wanted = callee->name};

        descend(&descent, caller, true);
        map_free(&descent.seen);
        *reach = descent.reach;
    }
    return *reach;
}

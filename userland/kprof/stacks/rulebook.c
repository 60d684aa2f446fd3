#include "rulebook.h"

#include "../cpu/cpu.h"

#define SHORT_JUMP_REACH 130
#define HOSTS_MAX 64

struct rulebook rulebook_open(struct program *program)
{
    const struct elf_image *elf = program->elf;
    const struct cpu_type *cpu = elf ? cpu_type_of(&elf->target) : NULL;

    return (struct rulebook){
        program, .follower = {elf, .convention =
                                       cpu ? cpu->conventions[elf->target.word_bytes == 8] : NULL}};
}

void rulebook_close(struct rulebook *book)
{
    for (size_t index = 0; book->facts && index < book->program->elf->symbols.count; index++) {
        if (book->facts[index]) {
            free(book->facts[index]->code.items);
            free(book->facts[index]->passages.items);
        }
        free(book->facts[index]);
    }
    free(book->facts);
    free(book->is_taken);
    free(book->routes.items);
    map_free(&book->route_places);
    follower_free(&book->follower);
}

const struct symbol *entry_of(const struct rulebook *book, const struct symbol *part)
{
    const struct elf_image *elf = book->program->elf;
    const struct symbol *entry = elf_symbol_at(elf, elf->names.items[part->first_name].address);

    return is_same_function(entry, part) ? entry : part;
}

bool is_called_by_name(struct rulebook *book, const struct symbol *function)
{
    reference_list references = references_to(book->program, function);

    EACH (reference, references)
        if (!reference->is_jump)
            return true;
    return book->program->elf->is_relocatable && function->rank >= RANK_FUNCTION &&
           !is_cold_part(function);
}

static void add_once(function_list *list, const struct symbol *function)
{
    EACH (other, *list)
        if (*other == function)
            return;
    PUSH(*list, function);
}

/* Adds those that name it in a jump, and its neighbours, which may use a short one or none. */
static void add_suspects(struct rulebook *book, const struct symbol *function, function_list *list)
{
    const struct elf_image *elf = book->program->elf;
    reference_list references = references_to(book->program, function);
    const struct symbol *near = function;

    EACH (reference, references)
        if (reference->is_jump)
            add_once(list, reference->from);
    while (near > elf->symbols.items && function->address - near->address <= SHORT_JUMP_REACH)
        near--;
    for (; near < elf->symbols.items + elf->symbols.count &&
           near->address <= function->address + function->bytes + SHORT_JUMP_REACH;
         near++)
        if (near != function)
            add_once(list, near);
}

static bool lies_in(const struct symbol *function, uint64_t address)
{
    return address - function->address < function->bytes;
}

static bool reaches(const struct flow *flow, const struct symbol *function)
{
    EACH (visit, flow->visits)
        if (lies_in(function, visit->address))
            return true;
    return false;
}

/* Whether it seems to be entered with another function's frame, and never by a call. */
static bool may_be_guest(struct rulebook *book, const struct symbol *function,
                         const struct flow *flow)
{
    return (is_cold_part(function) || function->rank < RANK_FUNCTION || flow->has_strange_exit) &&
           !is_called_by_name(book, function);
}

/* Moves over what lies in the function. */
static void gather(struct flow *sum, struct flow *part, const struct symbol *function)
{
    EACH (visit, part->visits)
        if (lies_in(function, visit->address) && visit->bytes)
            PUSH(sum->visits, *visit);
    EACH (transfer, part->transfers)
        if (lies_in(function, transfer->site))
            PUSH(sum->transfers, *transfer);
    sum->return_address = part->return_address;
    sum->has_exit |= part->has_exit;
    sum->is_handler |= part->is_handler;
    sum->is_unbalanced |= part->is_unbalanced;
}

/* The flows of the functions that lead into a guest with their frames, as far as they lie in it. */
static struct flow follow_hosts(struct rulebook *book, const struct symbol *guest)
{
    function_list suspects = {0};
    struct flow sum = {0};

    PUSH(suspects, guest);
    add_suspects(book, guest, &suspects);
    for (size_t index = 1; index < suspects.count && index <= HOSTS_MAX; index++) {
        const struct symbol *host = suspects.items[index];
        struct flow flow = follow_function(&book->follower, host);
        bool is_guest = reaches(&flow, guest) && may_be_guest(book, host, &flow);

        if (is_guest)
            add_suspects(book, host, &suspects);
        if (reaches(&flow, guest) && !(is_guest && (flow.has_strange_exit || is_cold_part(host))))
            gather(&sum, &flow, guest);
        flow_free(&flow);
    }
    free(suspects.items);
    return sum;
}

static int compare_visits(const void *a, const void *b)
{
    return COMPARE(((const struct visit *)a)->address, ((const struct visit *)b)->address);
}

/* If the stack pointer was misread somewhere, only what does not rest on it can be believed. */
static bool is_credible(const struct flow *flow, const struct visit *visit, const struct rule *rule,
                        const struct symbol *function)
{
    return !flow->is_unbalanced || flow->is_handler ||
           (rule->chain == CHAIN_LINKED && rule->is_from_fp) ||
           (visit->address == function->address && function->rank >= RANK_FUNCTION);
}

static void add_rules(struct rulebook *book, struct function_facts *facts, struct flow *flow,
                      const struct symbol *function)
{
    const struct convention *convention = book->follower.convention;

    SORT(flow->visits, compare_visits);
    EACH (visit, flow->visits) {
        struct rule rule;

        if (visit + 1 < flow->visits.items + flow->visits.count &&
            visit[1].address == visit->address) {
            machine_meet(convention, &visit[1].machine, &visit->machine);
            continue;
        }
        rule = rule_from_machine(convention, &visit->machine, flow->return_address);
        /* Until powerpc's exit hook has moved r0 to lr, that shows the function which called it. */
        if (convention->has_back_chain && !rule.return_address.kind)
            rule =
                rule_from_machine(convention, &visit->machine, return_address_at_entry(convention));
        if (!is_credible(flow, visit, &rule, function))
            continue;
        /* A handler is not called, so what looks like its return address is not one. */
        if (flow->is_handler)
            rule = (struct rule){.chain = rule.chain};
        facts->ever_links |= rule.chain == CHAIN_LINKED;
        PUSH(facts->code, (struct ruled_code){visit->address, visit->address + visit->bytes, rule});
    }
}

static int compare_code(const void *address, const void *item)
{
    const struct ruled_code *code = item;

    return *(const uint64_t *)address < code->address ? -1
                                                      : *(const uint64_t *)address >= code->end;
}

static struct rule rule_within(const struct rulebook *book, const struct function_facts *facts,
                               uint64_t address)
{
    const struct ruled_code *code =
        facts && facts->code.count
            ? bsearch(&address, facts->code.items, facts->code.count, sizeof *code, compare_code)
            : NULL;
    struct rule stated;

    if (code && (finds_caller(&code->rule) || code->rule.is_realigning || facts->is_handler))
        return code->rule;
    stated = rule_from_cfi(book->follower.convention, book->program->elf, address);
    if (!code)
        return stated;
    /* In assembly, a table often says only where the function begins. */
    return stated.return_address.kind == PLACE_STACK && stated.is_from_fp ? stated : code->rule;
}

static void add_passage(struct function_facts *facts, struct passage passage, uint64_t start)
{
    EACH (other, facts->passages) {
        if (other->to == passage.to && other->is_call == passage.is_call &&
            (other->chain == passage.chain || !passage.is_call)) {
            other->site = other->site == passage.site ? passage.site : start;
            other->continues &= passage.continues;
            return;
        }
    }
    PUSH(facts->passages, passage);
}

const struct function_facts *facts_of(struct rulebook *book, const struct symbol *function)
{
    struct function_facts **facts;
    struct flow own, flow = {0};
    bool is_guest;

    if (!book->facts)
        book->facts = allocate(book->program->elf->symbols.count, sizeof(struct function_facts *));
    facts = &book->facts[symbol_index(book->program, function)];
    if (*facts)
        return *facts;
    own = follow_function(&book->follower, function);
    if (may_be_guest(book, function, &own))
        flow = follow_hosts(book, function);
    is_guest = flow.visits.count;
    if (!is_guest && !is_cold_part(function))
        gather(&flow, &own, function);
    *facts = allocate(1, sizeof **facts);
    **facts = (struct function_facts){.returns = flow.has_exit,
                                      .is_guest = is_guest,
                                      .is_handler = flow.is_handler,
                                      .is_misread = flow.is_unbalanced};
    add_rules(book, *facts, &flow, function);
    EACH (transfer, flow.transfers)
        add_passage(*facts,
                    (struct passage){transfer->to, transfer->site,
                                     rule_within(book, *facts, transfer->site).chain,
                                     transfer->is_call, transfer->continues},
                    function->address);
    flow_free(&own);
    flow_free(&flow);
    return *facts;
}

struct rule rule_at(struct rulebook *book, uint64_t address)
{
    const struct symbol *function = elf_symbol_at(book->program->elf, address);

    return rule_within(book, function ? facts_of(book, function) : NULL, address);
}

const struct passage *jump_between(struct rulebook *book, const struct symbol *from,
                                   const struct symbol *to)
{
    const struct function_facts *facts = facts_of(book, from);

    EACH (passage, facts->passages)
        if (!passage->is_call && is_same_function(passage->to, to))
            return passage;
    return NULL;
}

function_list jumpers_to(struct rulebook *book, const struct symbol *function)
{
    function_list suspects = {0}, jumpers = {0};

    add_suspects(book, entry_of(book, function), &suspects);
    EACH (suspect, suspects)
        if (jump_between(book, *suspect, function))
            PUSH(jumpers, *suspect);
    free(suspects.items);
    return jumpers;
}

bool may_be_root(struct rulebook *book, const struct symbol *function)
{
    const struct function_facts *facts = facts_of(book, entry_of(book, function));

    function = entry_of(book, function);
    return facts->is_handler ||
           (!facts->returns && !is_cold_part(function) && !is_called_by_name(book, function));
}

#include "rule.h"

#include "../elf/cfi.h"

/* Of several copies, the highest lasts longest: a hook may pop one. */
static struct place find_in_stack(const struct convention *convention,
                                  const struct machine *machine, struct value base,
                                  struct value wanted)
{
    struct value home = plus(at_entry(convention->sp), (uint64_t)wanted.offset);
    struct value sp = machine->registers[convention->sp];
    struct place found = {0};

    if (wanted.kind == VALUE_STACKED && is_comparable(home, base) &&
        is_same(machine_load(convention, machine, home), wanted) &&
        !(is_comparable(home, sp) && home.offset < sp.offset))
        return (struct place){PLACE_STACK, home.offset - base.offset};
    for (unsigned slot = 0; slot < MACHINE_SLOTS; slot++)
        if (is_same(machine->slots[slot].what, wanted) &&
            is_comparable(machine->slots[slot].where, base) &&
            (!found.kind || machine->slots[slot].where.offset - base.offset > found.offset))
            found = (struct place){PLACE_STACK, machine->slots[slot].where.offset - base.offset};
    return found;
}

/* Fills in the places. One in the stack lasts longer than one in a register, so it comes first. */
static struct rule based_on(const struct convention *convention, const struct machine *machine,
                            struct value return_address, struct rule rule)
{
    struct value base = machine->registers[rule.is_from_fp ? convention->fp : convention->sp];
    struct value callers_sp = plus(
        at_entry(convention->sp), convention->links[0] == NO_REGISTER ? convention->word_bytes : 0);

    rule.sp = is_comparable(base, callers_sp)
                  ? (struct place){PLACE_COMPUTED, callers_sp.offset - base.offset}
                  : find_in_stack(convention, machine, base, callers_sp);
    rule.return_address = find_in_stack(convention, machine, base, return_address);
    if (!rule.return_address.kind && rule.links)
        rule.return_address = (struct place){PLACE_REGISTER, !(rule.links & 1)};
    for (unsigned left = convention->stacked, number = 1; left && !rule.return_address.kind;
         left &= left - 1, number++)
        if (is_same(machine->registers[__builtin_ctz(left)], return_address))
            rule.return_address = (struct place){PLACE_REGISTER, (int32_t)number};
    /* One less than the result must lie within that instruction. */
    if (convention->stacked &&
        is_same(machine->registers[convention->links[0]], plus(return_address, MOVED_ON)))
        rule.return_address = (struct place){PLACE_COMPUTED, 2};
    rule.fp = find_in_stack(convention, machine, base, at_entry(convention->fp));
    if (!rule.fp.kind && is_same(machine->registers[convention->fp], at_entry(convention->fp)))
        rule.fp.kind = PLACE_REGISTER;
    return rule;
}

static bool holds_at(const struct convention *convention, const struct machine *machine, int word,
                     struct value wanted)
{
    struct value where =
        plus(machine->registers[convention->fp], (uint64_t)word * convention->word_bytes);

    return is_same(machine_load(convention, machine, where), wanted);
}

static enum chain chain_of(const struct convention *convention, const struct machine *machine,
                           struct value return_address)
{
    struct value fp = machine->registers[convention->fp], callers_fp = at_entry(convention->fp);

    if (convention->has_back_chain)
        return is_same(machine->registers[convention->sp], at_entry(convention->sp)) ? CHAIN_SKIPS
                                                                                     : CHAIN_LINKED;
    if (is_same(fp, callers_fp) ||
        (convention->has_short_leaves && holds_at(convention, machine, -1, callers_fp)))
        return CHAIN_SKIPS;
    if (holds_at(convention, machine, convention->record, callers_fp))
        return holds_at(convention, machine, convention->record + 1, return_address) ? CHAIN_LINKED
               : convention->links[0] != NO_REGISTER                                 ? CHAIN_STALE
                                                                                     : CHAIN_BROKEN;
    return is_same(fp, constant(0)) ? CHAIN_ENDS : CHAIN_BROKEN;
}

struct rule rule_from_machine(const struct convention *convention, const struct machine *machine,
                              struct value return_address)
{
    struct rule rule = {.chain = chain_of(convention, machine, return_address)}, by_sp, by_fp;
    struct value link_word = plus(at_entry(convention->sp), convention->word_bytes);

    for (unsigned link = 0; link < 2; link++)
        if (convention->links[link] != NO_REGISTER &&
            is_same(machine->registers[convention->links[link]], return_address))
            rule.links |= (uint8_t)(1 << link);
    rule.is_in_link_word = is_same(machine_load(convention, machine, link_word), return_address);
    by_sp = based_on(convention, machine, return_address, rule);
    by_sp.is_realigning = machine->registers[convention->sp].kind == VALUE_ALIGNED &&
                          !by_sp.return_address.kind && rule.chain == CHAIN_SKIPS;
    rule.is_from_fp = true;
    by_fp = based_on(convention, machine, return_address, rule);
    /* A frame pointer holds still while arguments are pushed, so it needs fewer rules. */
    return finds_caller(&by_fp) && by_fp.fp.kind == PLACE_STACK &&
                   (rule.chain == CHAIN_LINKED || !finds_caller(&by_sp))
               ? by_fp
               : by_sp;
}

struct rule rule_from_cfi(const struct convention *convention, const struct elf_image *elf,
                          uint64_t address)
{
    struct cfi_row row = cfi_row_at(elf, address, convention->dwarf_fp);
    struct value return_address = return_address_at_entry(convention);
    struct value frame = plus(at_entry(convention->sp),
                              convention->links[0] == NO_REGISTER ? convention->word_bytes : 0);
    bool is_from_fp = row.base == convention->dwarf_fp;
    struct machine machine = {0};
    struct rule rule;

    if (!row.is_known || (!is_from_fp && row.base != convention->dwarf_sp))
        return (struct rule){0};
    machine.registers[is_from_fp ? convention->fp : convention->sp] = plus(frame, -row.offset);
    if (row.fp.kind == CFI_IN_FRAME)
        machine_store(convention, &machine, plus(frame, row.fp.number), at_entry(convention->fp));
    else if (!is_from_fp && row.fp.kind != CFI_IN_REGISTER)
        machine.registers[convention->fp] = at_entry(convention->fp);
    machine_store(convention, &machine, at_entry(convention->sp), UNKNOWN);
    if (row.return_address.kind == CFI_IN_FRAME)
        machine_store(convention, &machine, plus(frame, row.return_address.number), return_address);
    else if (row.return_address.kind == CFI_UNMOVED && convention->links[0] != NO_REGISTER)
        machine.registers[convention->links[0]] = return_address;
    else if (row.return_address.kind == CFI_IN_REGISTER && convention->links[1] != NO_REGISTER &&
             row.return_address.number == convention->dwarf_second_link)
        machine.registers[convention->links[1]] = return_address;
    rule = rule_from_machine(convention, &machine, return_address);
    /* The tables do not say what a register holds once it has been saved. */
    if (rule.chain == CHAIN_BROKEN)
        rule.chain = CHAIN_UNKNOWN;
    return rule;
}

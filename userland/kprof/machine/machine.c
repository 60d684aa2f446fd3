#include "machine.h"

struct value plus(struct value value, uint64_t amount)
{
    if (!value.kind || (value.kind == VALUE_STACKED && amount))
        return UNKNOWN;
    value.offset = (int32_t)((uint32_t)value.offset + (uint32_t)amount);
    return value;
}

struct value sum_of(struct value a, struct value b)
{
    if (b.kind == VALUE_CONSTANT)
        return plus(a, (uint32_t)b.offset);
    return a.kind == VALUE_CONSTANT ? plus(b, (uint32_t)a.offset) : UNKNOWN;
}

struct value difference_of(struct value a, struct value b)
{
    return b.kind == VALUE_CONSTANT ? plus(a, 0 - (uint32_t)b.offset) : UNKNOWN;
}

struct value with_bits(struct value value, uint32_t mask, uint32_t bits)
{
    return value.kind == VALUE_CONSTANT ? constant(((uint32_t)value.offset & ~mask) | bits)
                                        : UNKNOWN;
}

struct value shifted(struct value value, unsigned places)
{
    if (!places)
        return value;
    return value.kind == VALUE_CONSTANT ? constant((uint64_t)value.offset << places) : UNKNOWN;
}

static bool is_in_stack(const struct convention *convention, struct value value)
{
    return value.kind == VALUE_ALIGNED || is_comparable(value, at_entry(convention->sp));
}

struct value rounded(const struct step *step, struct value value)
{
    if (!is_in_stack(step->convention, value))
        return UNKNOWN;
    return (struct value){VALUE_ALIGNED, .name = (uint8_t)(step->at.address % 251)};
}

struct machine machine_at_entry(void)
{
    struct machine machine = {0};

    for (unsigned name = 0; name < MACHINE_REGISTERS; name++)
        machine.registers[name] = at_entry(name);
    return machine;
}

struct value return_address_at_entry(const struct convention *convention)
{
    return convention->links[0] == NO_REGISTER ? (struct value){.kind = VALUE_STACKED}
                                               : at_entry(convention->links[0]);
}

/* An interrupt may overwrite whatever lies below the stack pointer. */
void machine_set(const struct convention *convention, struct machine *machine, unsigned name,
                 struct value value)
{
    struct value old = machine->registers[name];

    machine->registers[name] = value;
    if (name != convention->sp || (is_comparable(old, value) && value.offset <= old.offset))
        return;
    for (unsigned slot = 0; slot < MACHINE_SLOTS; slot++)
        if (is_comparable(machine->slots[slot].where, value) &&
            machine->slots[slot].where.offset < value.offset)
            machine->slots[slot].where = UNKNOWN;
}

/* A caller leaves a return address in one of these words, or room for one. */
static bool is_callers_word(const struct convention *convention, struct value where)
{
    return is_comparable(where, at_entry(convention->sp)) && where.offset >= 0 &&
           where.offset <= (int32_t)convention->word_bytes;
}

struct value machine_load(const struct convention *convention, const struct machine *machine,
                          struct value where)
{
    for (unsigned slot = 0; slot < MACHINE_SLOTS; slot++)
        if (is_same(machine->slots[slot].where, where))
            return machine->slots[slot].what;
    return is_callers_word(convention, where) ? (struct value){VALUE_STACKED, 0, where.offset}
                                              : UNKNOWN;
}

static bool is_worth_keeping(const struct convention *convention, struct value where,
                             struct value what)
{
    return is_callers_word(convention, where) || is_same(what, at_entry(convention->fp)) ||
           is_same(what, return_address_at_entry(convention)) ||
           (where.kind == VALUE_ALIGNED && is_callers_word(convention, what)) ||
           (convention->has_back_chain && is_same(what, at_entry(convention->sp)));
}

void machine_store(const struct convention *convention, struct machine *machine, struct value where,
                   struct value what)
{
    unsigned free_slot = MACHINE_SLOTS;

    if (!is_in_stack(convention, where))
        return;
    for (unsigned slot = MACHINE_SLOTS; slot--;) {
        if (is_same(machine->slots[slot].where, where))
            machine->slots[slot].where = UNKNOWN;
        if (!machine->slots[slot].where.kind)
            free_slot = slot;
    }
    if (free_slot < MACHINE_SLOTS && is_worth_keeping(convention, where, what)) {
        machine->slots[free_slot].where = where;
        machine->slots[free_slot].what = what;
    }
}

bool machine_meet(const struct convention *convention, struct machine *into,
                  const struct machine *other)
{
    bool has_changed = false;

    for (unsigned name = 0; name < MACHINE_REGISTERS; name++) {
        if (into->registers[name].kind && !is_same(into->registers[name], other->registers[name])) {
            into->registers[name] = UNKNOWN;
            has_changed = true;
        }
    }
    for (unsigned slot = 0; slot < 2 * MACHINE_SLOTS; slot++) {
        struct value where =
            (slot < MACHINE_SLOTS ? into : other)->slots[slot % MACHINE_SLOTS].where;
        struct value held = where.kind ? machine_load(convention, into, where) : UNKNOWN;

        if (held.kind && !is_same(held, machine_load(convention, other, where))) {
            machine_store(convention, into, where, UNKNOWN);
            has_changed |= !machine_load(convention, into, where).kind;
        }
    }
    return has_changed;
}

void set_register(struct step *step, unsigned name, struct value value)
{
    machine_set(step->convention, step->machine, name, value);
}

struct value load_word(const struct step *step, struct value where)
{
    const struct code_section *code = step->at.section;
    int distance = (int)((uint32_t)where.offset - (uint32_t)step->at.address);

    if (where.kind != VALUE_CONSTANT)
        return machine_load(step->convention, step->machine, where);
    if (step->at.target->big_endian ||
        step->at.address + (uint64_t)distance - code->address >= code->bytes)
        return UNKNOWN;
    return constant(bits_at(&step->at, distance, 4));
}

void store_word(struct step *step, struct value where, struct value what)
{
    machine_store(step->convention, step->machine, where, what);
}

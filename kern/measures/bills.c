/*
 * Bills, in one table for each CPU. A slot is claimed, filled, and then published by its link. A
 * search passes over one that is being filled, so a key may get two slots; the host sums them.
 */
#include "../arena/images.h"
#include "measures.h"

#if KPROF_WITH_MEASURES

#define BILL_PROBES 32

KPROF_INLINE void place_without_stack(struct kprof_arena *arena, struct kprof_place *place,
                                      uintfptr_t pc)
{
    unsigned image = kprof_locate(arena, pc, &place->where);

    place->form = KPROF_AT_OFFSET + image;
    if (image == KPROF_NO_IMAGE) {
        place->form = KPROF_AT_ORIGIN;
        place->where = KPROF_FROM_UNKNOWN;
    }
}

KPROF_INLINE void place_with_stack(struct kprof_arena *arena, struct kprof_place *place,
                                   const struct kprof_tick *tick, uintfptr_t pc)
{
    place->form = KPROF_AT_NODE;
    place->where = KPROF_WITH_STACKS ? kprof_enter_stack(arena, place->cpu, tick) : 0;
    if (KPROF_LIKELY(place->where))
        return;
    place_without_stack(arena, place, pc);
    /* A small tree has no frames for code that is not the kernel's own. */
    if (KPROF_WITH_STACKS && (!KPROF_SMALL_STACKS || place->form == KPROF_AT_OFFSET))
        kprof_count_bill_loss(arena, place->cpu, KPROF_BILLS_UNSTACKED);
}

KPROF_UNTRACED void kprof_place_call(struct kprof_arena *arena, struct kprof_place *place,
                                     struct kprof_call *call)
{
    struct kprof_registers *registers = &call->registers;

#if KPROF_MACHINE_HARTS
    registers->page_table = 0;
#endif
    call->tick.user_pc = KPROF_ARCH_RETURN_ADDRESS(registers, call->tick.user_pc);
    if (KPROF_WITH_STACKS) {
        call->tick.state = KPROF_IN_CALL;
        call->tick.registers = registers;
        call->tick.user_registers = 0;
        registers->link[1] = 0;
        registers->stack_start = registers->sp;
        registers->stack_end = kprof_core.stack_end ? kprof_core.stack_end(registers->sp) : 0;
    }
    place_with_stack(arena, place, &call->tick, call->tick.user_pc - 1);
}

KPROF_UNTRACED void kprof_open_account(struct kprof_account *account,
                                       const struct kprof_place *place, unsigned measure,
                                       uintfptr_t key)
{
    struct kprof_arena *arena = kprof_core.arena;
    struct kprof_bill_slot *slots = kprof_bill_table_at(arena, place->cpu)->slots;
    kprof_u32 link = KPROF_BILL_LINK(measure, place->form), where = place->where;
    kprof_u32 index = ((link + where) * KPROF_GOLDEN + (kprof_u32)key) * KPROF_GOLDEN;

    account->histogram = kprof_histogram_at(arena, place->cpu, measure);
    index ^= index >> 16;
    for (unsigned step = 1; step <= BILL_PROBES; index += step++) {
        struct kprof_bill_slot *slot = account->slot = &slots[index & (arena->bill_slots - 1)];
        kprof_u32 found = KPROF_ACQUIRE(&slot->link);

        if (KPROF_UNLIKELY(found == 0) && KPROF_SWAP_IF(&slot->link, &found, KPROF_BILL_CLAIMED)) {
            slot->where = where;
            slot->key = key;
            KPROF_PUBLISH(&slot->link, link);
            return;
        }
        if (found == link && slot->where == where && slot->key == key)
            return;
    }
    account->slot = &account->histogram->unplaced;
}

/* Not by __builtin_clz, for which some CPUs would call libgcc. */
KPROF_INLINE kprof_u32 bucket_of(kprof_u64 amount, unsigned bits)
{
    kprof_u32 top = (kprof_u32)amount, shift = 0, least = 1u << bits;

    if (KPROF_UNLIKELY(amount >> 32)) {
        if (amount >> KPROF_HISTOGRAM_RANGE)
            return KPROF_BUCKETS(bits) - 1;
        top = (kprof_u32)(amount >> 16);
        shift = 16;
    }
#define DROP_BITS(count) (top >> (count) >= least ? top >>= (count), shift += (count) : 0)
    (void)DROP_BITS(16), (void)DROP_BITS(8), (void)DROP_BITS(4), (void)DROP_BITS(2),
        (void)DROP_BITS(1);
    return (shift << bits) + top;
}

/* The count comes last, so that a reader who sees it is likely to see the rest. */
KPROF_UNTRACED void kprof_add_bill(const struct kprof_account *account, kprof_u64 amount)
{
    struct kprof_bill_slot *slot = account->slot;
    uintfptr_t code = kprof_code_max(amount), max = KPROF_PEEK(&slot->max);

    while (KPROF_UNLIKELY(code > max) && !KPROF_TRY_SWAP(&slot->max, &max, code))
        continue;
    kprof_count_add_wide(&slot->sum, amount);
    kprof_count_add(
        &account->histogram->buckets[bucket_of(amount, kprof_core.arena->histogram_bits)], 1);
    kprof_count_add(&slot->count, 1);
}

KPROF_INLINE void bill_place(const struct kprof_place *place, kprof_u32 gate, kprof_u64 amount,
                             uintfptr_t key)
{
    struct kprof_account account;

    kprof_open_account(&account, place, KPROF_GATE_MEASURE(gate), key);
    kprof_add_bill(&account, amount);
}

KPROF_HELPER void bill_caller(struct kprof_call *call, const struct kprof_measure *measure,
                              kprof_u64 amount, uintfptr_t key)
{
    kprof_u32 gate = KPROF_ACQUIRE(&measure->gate);
    struct kprof_place place;

    if (gate && kprof_place_running_call(kprof_core.arena, kprof_billing_cpu(kprof_core.arena),
                                         &place, call))
        bill_place(&place, gate, amount, measure->key ? key : 0);
}

KPROF_ENTRY_POINT void kprof_do_bill(struct kprof_measure *measure, kprof_u64 amount,
                                     uintfptr_t key)
{
    struct kprof_call call;

    KPROF_NOTE_CALL(&call);
    bill_caller(&call, measure, amount, key);
}

/*
 * A span packs the low 52 bits of its start time above a mark, which is never 0. The mark tells
 * which opening of the measure's gate it began in, so a span that crosses a stop or a reset is
 * ignored.
 */
#define SPAN_MARK_BITS 12
#define SPAN_MARK_MASK ((1u << SPAN_MARK_BITS) - 1)

KPROF_INLINE kprof_u64 span_now(kprof_u32 gate)
{
    return kprof_cycles() << SPAN_MARK_BITS | ((KPROF_GATE_OPENING(gate) * 2 + 1) & SPAN_MARK_MASK);
}

KPROF_UNTRACED kprof_u64 kprof_do_span_begin(const struct kprof_measure *measure)
{
    kprof_u32 gate = KPROF_ACQUIRE(&measure->gate);

    return gate ? span_now(gate) : 0;
}

KPROF_ENTRY_POINT void kprof_do_span_end(struct kprof_measure *measure, kprof_u64 span,
                                         uintfptr_t key)
{
    kprof_u32 gate = KPROF_ACQUIRE(&measure->gate);
    struct kprof_call call;

    if (!gate || (span = span_now(gate) - span) & SPAN_MARK_MASK)
        return;
    if (KPROF_UNLIKELY(span >> 63)) {
        KPROF_ADD(&kprof_core.arena->cycles_went_back, 1);
        span = 0;
    }
    KPROF_NOTE_CALL(&call);
    bill_caller(&call, measure, span >> SPAN_MARK_BITS, key);
}

KPROF_UNTRACED void kprof_sample_event(struct kprof_measure *measure, kprof_u64 period,
                                       const struct kprof_tick *tick)
{
    kprof_u32 gate = KPROF_ACQUIRE(&measure->gate);
    struct kprof_arena *arena = gate ? kprof_core.arena : 0;
    struct kprof_place place;

    if (!gate || (place.cpu = kprof_table_of_cpu(arena, tick->cpu)) == KPROF_NO_CPU)
        return;
    if (tick->state == KPROF_IN_USER && (!KPROF_WITH_STACKS || KPROF_SMALL_STACKS ||
                                         !tick->registers || !kprof_sees_user(tick->process))) {
        place.form = KPROF_AT_ORIGIN;
        place.where = KPROF_FROM_USER;
    } else if (tick->registers) {
        place_with_stack(arena, &place, tick, tick->pc);
        if (tick->state == KPROF_IN_USER && place.form == KPROF_AT_ORIGIN)
            place.where = KPROF_FROM_USER;
    } else {
        place_without_stack(arena, &place, tick->pc);
    }
    bill_place(&place, gate, period, 0);
}

#endif

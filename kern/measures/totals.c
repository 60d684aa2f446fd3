/* The passes over all bills: to reset them, to sum them, and to look for an image. */
#include "measures.h"

#if KPROF_WITH_MEASURES

static void zero_bills(struct kprof_bill_slot *slot)
{
    kprof_count_take(&slot->count);
    kprof_count_take(&slot->sum);
    KPROF_POKE(&slot->max, 0);
}

void kprof_bills_reset(struct kprof_arena *arena, int free_slots)
{
    for (unsigned cpu = 0; cpu < arena->bills.count; cpu++) {
        struct kprof_bill_table *table = kprof_bill_table_at(arena, cpu);

        for (unsigned loss = 0; loss < KPROF_BILL_LOSSES; loss++)
            kprof_count_take(&table->losses[loss]);
        for (struct kprof_bill_slot *slot = table->slots; slot < table->slots + arena->bill_slots;
             slot++) {
            if (!KPROF_PEEK(&slot->link))
                continue;
            zero_bills(slot);
            if (free_slots)
                KPROF_POKE(&slot->link, 0);
        }
    }
    for (unsigned cpu = 0; cpu < arena->bills.count; cpu++) {
        for (unsigned measure = 1; measure <= arena->measures.count; measure++) {
            const struct kprof_measure_slot *slot =
                kprof_item(arena, &arena->measures, measure - 1);
            struct kprof_histogram *histogram = kprof_histogram_at(arena, cpu, measure);

            zero_bills(&histogram->unplaced);
            for (kprof_u32 bucket = 0;
                 slot->name[0] && bucket < KPROF_BUCKETS(arena->histogram_bits); bucket++)
                kprof_count_take(&histogram->buckets[bucket]);
        }
    }
}

int kprof_bills_name_image(struct kprof_arena *arena, unsigned image)
{
    for (unsigned cpu = 0; cpu < arena->bills.count; cpu++) {
        const struct kprof_bill_slot *slots = kprof_bill_table_at(arena, cpu)->slots;

        for (kprof_u32 index = 0; index < arena->bill_slots; index++)
            if (KPROF_BILL_FORM(KPROF_PEEK(&slots[index].link)) == KPROF_AT_OFFSET + image)
                return 1;
    }
    return 0;
}

static int has_any_measure(struct kprof_arena *arena)
{
    for (unsigned index = 0; index < arena->measures.count; index++)
        if (((const struct kprof_measure_slot *)kprof_item(arena, &arena->measures, index))
                ->name[0])
            return 1;
    return 0;
}

void kprof_bills_tally(struct kprof_arena *arena, struct kprof_status *status)
{
    status->bill_slots = arena->bill_slots;
    for (unsigned cpu = 0; cpu < arena->bills.count && has_any_measure(arena); cpu++) {
        const struct kprof_bill_table *table = kprof_bill_table_at(arena, cpu);
        kprof_u32 used = 0;

        for (unsigned loss = 0; loss < KPROF_BILL_LOSSES; loss++)
            status->counters[KPROF_FIRST_BILL_LOSS + loss] +=
                kprof_count_read(&table->losses[loss]);
        for (kprof_u32 index = 0; index < arena->bill_slots; index++) {
            if (KPROF_PEEK(&table->slots[index].link)) {
                used++;
                status->bills += kprof_count_read(&table->slots[index].count);
            }
        }
        if (used > status->bill_slots_used)
            status->bill_slots_used = used;
        for (unsigned measure = 1; measure <= arena->measures.count; measure++)
            status->counters[KPROF_BILLS_UNPLACED] +=
                kprof_count_read(&kprof_histogram_at(arena, cpu, measure)->unplaced.count);
    }
    status->bills += status->counters[KPROF_BILLS_UNPLACED];
}

#endif

/* Which measures there are, which are chosen, and their gates. The list only grows. */
#include "measures.h"

#if KPROF_WITH_MEASURES

#define WAITED_FOR (KPROF_MEASURE_CYCLES | KPROF_MEASURE_OBJECTS)
#define KERNELS_FLAGS (KPROF_MEASURE_CYCLES | KPROF_MEASURE_OBJECTS | KPROF_MEASURE_SAMPLED)

struct kprof_measure kprof_ready_made[KPROF_READY_MADE] = {
    KPROF_MEASURE("lock", "cycles", "lock", WAITED_FOR),
    KPROF_MEASURE("alloc", "bytes", "size", 0),
    KPROF_MEASURE("runq", "cycles", "object", WAITED_FOR),
    KPROF_MEASURE("offcpu", "cycles", "object", WAITED_FOR),
    KPROF_MEASURE("irqoff", "cycles", 0, KPROF_MEASURE_CYCLES),
};

#define FOR_EACH_MEASURE                                            \
    for (struct kprof_measure *measure = kprof_ready_made; measure; \
         measure = KPROF_ACQUIRE(&measure->next))

static kprof_u32 openings; /* [C] */

KPROF_INLINE void clear_own_fields(struct kprof_measure *measure)
{
    KPROF_POKE(&measure->gate, 0);
    measure->slot = measure->is_chosen = measure->is_used = 0;
    measure->next = 0;
}

void kprof_measures_init(const struct kprof_config *config)
{
    kprof_core.current_process = config->current_process;
    for (unsigned index = 0; index < KPROF_READY_MADE; index++) {
        clear_own_fields(&kprof_ready_made[index]);
        if (index)
            kprof_ready_made[index - 1].next = &kprof_ready_made[index];
    }
}

/* The bytes of a name in a list. */
static unsigned name_length(const char *list)
{
    unsigned length = 0;

    while (list[length] && list[length] != ',')
        length++;
    return length;
}

/* Whether the list begins with that name. */
static int begins_with(const char *list, const char *name)
{
    unsigned length = name_length(list), same = 0;

    while (same < length && list[same] == name[same])
        same++;
    return same == length && !name[same];
}

static const char *next_name(const char *list)
{
    list += name_length(list);
    return *list ? list + 1 : 0;
}

static int is_listed(const char *list, const char *name)
{
    while (list && !begins_with(list, name))
        list = next_name(list);
    return list != 0;
}

static struct kprof_measure *find_measure(const char *list)
{
    FOR_EACH_MEASURE
        if (begins_with(list, measure->name))
            return measure;
    return 0;
}

static int is_label(const char *text)
{
    return text && *text && name_length(text) <= KPROF_LABEL_MAX && !text[name_length(text)];
}

static int is_well_described(const struct kprof_measure *measure)
{
    return is_label(measure->name) && !is_listed("time,running,blocked", measure->name) &&
           is_label(measure->unit) && (!measure->key || is_label(measure->key)) &&
           !(measure->flags & ~KERNELS_FLAGS);
}

int kprof_measure_declare(struct kprof_measure *measure)
{
    struct kprof_measure *last = kprof_ready_made, *namesake;
    int error = measure && is_well_described(measure) ? kprof_lock() : KPROF_EINVAL;

    if (error)
        return error;
    if ((namesake = find_measure(measure->name)))
        return kprof_unlock(namesake == measure ? 0 : KPROF_EINVAL);
    clear_own_fields(measure);
    while (last->next)
        last = last->next;
    KPROF_PUBLISH(&last->next, measure);
    return kprof_unlock(0);
}

KPROF_INLINE struct kprof_measure_slot *measure_slot_at(struct kprof_arena *arena, unsigned number)
{
    return kprof_item(arena, &arena->measures, number - 1);
}

static void copy_label(volatile char *to, const char *text) /* volatile: no call to strcpy */
{
    while (text && *text)
        *to++ = *text++;
}

static void give_slot(struct kprof_arena *arena, struct kprof_measure *measure)
{
    struct kprof_measure_slot *slot;

    do
        slot = measure_slot_at(arena, ++measure->slot);
    while (slot->name[0]);
    slot->flags = measure->flags;
    copy_label(slot->name, measure->name);
    copy_label(slot->unit, measure->unit);
    copy_label(slot->key, measure->key);
}

static int is_wanted(const char *names, const struct kprof_measure *measure)
{
    if (measure == KPROF_READY(OFFCPU) || measure == KPROF_READY(RUNQ))
        return is_listed(names, KPROF_READY(OFFCPU)->name) ||
               is_listed(names, KPROF_READY(RUNQ)->name);
    return is_listed(names, measure->name);
}

static int can_record(const struct kprof_arena *arena, const struct kprof_measure *measure)
{
    if ((measure == KPROF_READY(OFFCPU) || measure == KPROF_READY(IRQOFF)) &&
        kprof_cpu_count(arena) > 1 && !kprof_core.current_cpu)
        return 0;
    return !(measure->flags & KPROF_MEASURE_CYCLES) || kprof_has_cycles();
}

int kprof_measures_choose(struct kprof_arena *arena, const char *names)
{
    unsigned slots = 0;

    for (const char *name = names; name; name = next_name(name))
        if (!find_measure(name))
            return KPROF_ENOMEASURE;
    FOR_EACH_MEASURE {
        if (is_wanted(names, measure) && !can_record(arena, measure))
            return KPROF_ENOTSUP;
        slots += measure->is_used || is_wanted(names, measure);
    }
    if (slots > arena->measures.count)
        return KPROF_EMEASURES;
    FOR_EACH_MEASURE {
        KPROF_POKE(&measure->is_chosen, (kprof_u8)is_wanted(names, measure));
        if (measure->slot && !measure->is_chosen && !measure->is_used) {
            kprof_zero(measure_slot_at(arena, measure->slot), sizeof(struct kprof_measure_slot));
            measure->slot = 0;
        }
    }
    FOR_EACH_MEASURE {
        if (measure->is_chosen && !measure->slot)
            give_slot(arena, measure);
    }
    return 0;
}

int kprof_has_chosen_measures(void)
{
    FOR_EACH_MEASURE
        if (measure->is_chosen)
            return 1;
    return 0;
}

KPROF_UNTRACED void kprof_measures_set_gates(unsigned mode)
{
    FOR_EACH_MEASURE {
        if (!(mode & KPROF_MEASURES) || !KPROF_PEEK(&measure->is_chosen)) {
            KPROF_POKE(&measure->gate, 0);
        } else if (!KPROF_PEEK(&measure->gate)) {
            measure->is_used = 1;
            KPROF_POKE(&measure_slot_at(kprof_core.arena, measure->slot)->has_run, 1);
            KPROF_PUBLISH(&measure->gate, (++openings << 8 | measure->slot) & 0x3fffffffu);
        }
    }
}

void kprof_measures_reset(struct kprof_arena *arena, int free_slots)
{
    kprof_bills_reset(arena, free_slots);
    FOR_EACH_MEASURE {
        if (!measure->slot)
            continue;
        KPROF_POKE(&measure_slot_at(arena, measure->slot)->has_run, 0);
        if (free_slots)
            measure->is_used = 0;
    }
}

#endif

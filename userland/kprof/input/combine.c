#include "combine.h"

#include "../base/map.h"

/* Numbers the keys of a map from 0, as they first come. */
static uint32_t numbered(struct map *map, uint64_t key, uint32_t subkey)
{
    uint32_t *number = map_at(map, key, subkey);

    if (*number == MAP_ABSENT)
        *number = (uint32_t)map->count - 1;
    return *number;
}

static void combine_processes(struct profile *profile)
{
    struct map names = {0}, parents = {0}, ids = {0};
    uint32_t *places = allocate(profile->processes.count, sizeof *places);
    __typeof__(profile->processes) kept = {0};

    for (uint32_t index = 0; index < profile->processes.count; index++) {
        struct process *process = &profile->processes.items[index];
        uint32_t *namesake = map_at_text(&names, process->name, process->flags);
        uint32_t place;

        if (*namesake == MAP_ABSENT)
            *namesake = index;
        place = numbered(&ids, process->id, numbered(&parents, process->parent_id, *namesake));
        places[index] = place;
        if (place >= kept.count) {
            PUSH(kept, *process);
        } else {
            kept.items[place].unstacked =
                add_counts(kept.items[place].unstacked, process->unstacked);
            free(process->name);
        }
    }
    EACH (sample, profile->samples)
        if (sample->frame && sample->process < OTHER_PROCESSES)
            sample->process = places[sample->process];
    free(profile->processes.items);
    profile->processes = kept;
    free(places);
    map_free(&names);
    map_free(&parents);
    map_free(&ids);
}

/* Frames of different CPUs stay apart, as a dump needs. Those of no stack are dropped. */
static void combine_frames(struct profile *profile)
{
    struct map kinds = {0}, places = {0}, frames = {0};
    struct {
        bool is_used;
        uint32_t cpu, number;
    } *fates = allocate(profile->frames.count + 1, sizeof *fates);
    size_t kept = 0;

    EACH (sample, profile->samples) {
        for (uint32_t old = sample->frame; old && !fates[old].is_used;
             old = frame_at(profile, old)->parent) {
            fates[old].is_used = true;
            fates[old].cpu = sample->cpu;
        }
    }
    for (uint32_t old = 1; old <= profile->frames.count; old++) {
        struct frame frame = *frame_at(profile, old);
        uint32_t kind;

        if (!fates[old].is_used)
            continue;
        frame.parent = fates[frame.parent].number;
        kind = numbered(&kinds, (uint64_t)fates[old].cpu << 32 | frame.image, frame.kind);
        fates[old].number =
            1 + numbered(&frames, numbered(&places, frame.address, kind), frame.parent);
        if (fates[old].number > kept)
            profile->frames.items[kept++] = frame;
    }
    profile->frames.count = kept;
    EACH (sample, profile->samples)
        sample->frame = fates[sample->frame].number;
    free(fates);
    map_free(&kinds);
    map_free(&places);
    map_free(&frames);
}

#define ORDER_BY(field)                                \
    do {                                               \
        if (left->field != right->field)               \
            return COMPARE(left->field, right->field); \
    } while (0)

/* Those that a dump holds in one record, or under one thread, come together. */
static int compare_samples(const void *a, const void *b)
{
    const struct sample *left = a, *right = b;

    ORDER_BY(measure);
    ORDER_BY(cpu);
    if (!left->frame != !right->frame)
        return left->frame ? 1 : -1;
    ORDER_BY(is_bin);
    ORDER_BY(coarse_bytes);
    ORDER_BY(process);
    ORDER_BY(thread);
    ORDER_BY(frame);
    ORDER_BY(image);
    ORDER_BY(address);
    return COMPARE(left->key, right->key);
}

static int compare_arcs(const void *a, const void *b)
{
    const struct arc *left = a, *right = b;

    ORDER_BY(cpu);
    ORDER_BY(origin);
    ORDER_BY(image);
    ORDER_BY(callee);
    if (left->origin != KPROF_FROM_SITE)
        return 0;
    ORDER_BY(site_image);
    return COMPARE(left->site, right->site);
}

static int compare_blocks(const void *a, const void *b)
{
    const struct block *left = a, *right = b;

    ORDER_BY(image);
    return COMPARE(left->address, right->address);
}

static int compare_counters(const void *a, const void *b)
{
    const struct counter *left = a, *right = b;

    ORDER_BY(cpu);
    return COMPARE(left->id, right->id);
}

static int compare_buckets(const void *a, const void *b)
{
    const struct bucket *left = a, *right = b;

    ORDER_BY(measure);
    ORDER_BY(least);
    return COMPARE(left->most, right->most);
}

/* Sorts a vector. `add` is a statement that adds each `item` to `first`, the first one equal to it.
 */
#define COMBINE(vector, compare, add)                                      \
    do {                                                                   \
        size_t kept = 0;                                                   \
                                                                           \
        SORT(vector, compare);                                             \
        EACH (item, vector) {                                              \
            __typeof__(item) first = &(vector).items[kept ? kept - 1 : 0]; \
                                                                           \
            if (kept && compare(first, item) == 0)                         \
                (add);                                                     \
            else                                                           \
                (vector).items[kept++] = *item;                            \
        }                                                                  \
        (vector).count = kept;                                             \
    } while (0)
#define SUM(field) (first->field = add_counts(first->field, item->field))

void combine_equals(struct profile *profile)
{
    combine_processes(profile);
    combine_frames(profile);
    COMBINE(profile->samples, compare_samples,
            (SUM(amount), add_bills(&first->bills, item->bills)));
    COMBINE(profile->buckets, compare_buckets, SUM(count));
    COMBINE(profile->arcs, compare_arcs, SUM(calls));
    COMBINE(profile->blocks, compare_blocks, SUM(runs));
    COMBINE(profile->counters, compare_counters, SUM(value));
}

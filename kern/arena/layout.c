/* Divides the caller's memory among the tables. */
#include "layout.h"
#include "measure_layout.h"
#include "series.h"

#define ARENA_BYTES_MAX 0x80000000u
#define TABLE_SLOTS_MAX 16777216
#define PROCESS_SLOTS_MAX 65000
#define RING_SLOTS_MIN 32
#define RING_SLOTS_MAX 134217728
#define NAME_SLOTS_MAX 16384
#define MEASURE_SLOTS_MAX 249
#define DEFAULT_THREAD_SLOTS 64
#define RETIRED_SLOTS_PER_MODULE 256
#define FRAMES_PER_SAMPLE_SLOT 4

/*
 * Whether the field is beyond its limit. If so, the error's text will name both, so the limit must
 * be a plain decimal number.
 */
#define EXCEEDS(field, limit) \
    (config->field > (limit) && kprof_blame(1, #field " must be at most " KPROF_STRING(limit)))

struct placer {
    uintfptr_t base;
    kprof_u64 used;
};

static kprof_u32 power_of_two(kprof_u32 at_least)
{
    kprof_u32 power = 1;

    while (power < at_least)
        power *= 2;
    return power;
}

static void place(struct placer *placer, struct kprof_array *array, kprof_u32 count,
                  kprof_u64 item_bytes, kprof_u32 alignment)
{
    kprof_u64 stride = (item_bytes + alignment - 1) & ~(kprof_u64)(alignment - 1);

    if (alignment > 8)
        placer->used += (0 - (placer->base + (uintfptr_t)placer->used)) & (alignment - 1);
    array->offset = (kprof_u32)placer->used;
    array->stride = (kprof_u32)stride;
    array->count = count;
    placer->used += stride * count;
}

/* Each ring ends at its timeline. The CPU's own arc table, if it has one, follows at once. */
static void place_timelines_and_arcs(struct placer *placer, struct kprof_arena *arena,
                                     kprof_u32 tables)
{
    kprof_u64 table_bytes =
        sizeof(struct kprof_arc_table) + (kprof_u64)arena->arc_slots * sizeof(struct kprof_arc);
    kprof_u32 ring_bytes = arena->ring_slots * (kprof_u32)sizeof(struct kprof_event);
    kprof_u32 own_bytes = ring_bytes + (kprof_u32)sizeof(struct kprof_timeline);
    int together = KPROF_HAS_EVENTS && KPROF_WITH_ARCS && arena->timelines.count == tables;

    if (KPROF_HAS_EVENTS && arena->timelines.count) {
        place(placer, &arena->timelines, arena->timelines.count,
              own_bytes + (together ? table_bytes : 0), KPROF_CACHE_LINE);
        arena->timelines.offset += ring_bytes;
    }
    if (together) {
        arena->arc_tables.offset =
            arena->timelines.offset + (kprof_u32)sizeof(struct kprof_timeline);
        arena->arc_tables.stride = arena->timelines.stride;
        arena->arc_tables.count = tables;
    } else {
        place(placer, &arena->arc_tables, tables, table_bytes, KPROF_CACHE_LINE);
    }
}

KPROF_INLINE void place_measure_tables(KPROF_UNUSED struct placer *placer,
                                       KPROF_UNUSED struct kprof_arena *arena,
                                       KPROF_UNUSED kprof_u32 apart)
{
#if KPROF_WITH_MEASURES
    kprof_u32 cpus = kprof_cpu_count(arena);

    place(placer, &arena->measures, arena->measures.count, sizeof(struct kprof_measure_slot), 8);
    place(placer, &arena->key_names, arena->key_names.count, sizeof(struct kprof_name), 8);
    place(placer, &arena->bills, cpus,
          sizeof(struct kprof_bill_table) + arena->bill_slots * sizeof(struct kprof_bill_slot),
          apart);
    place(placer, &arena->histograms, cpus * arena->measures.count,
          sizeof(struct kprof_histogram) +
              KPROF_BUCKETS(arena->histogram_bits) * sizeof(struct kprof_count),
          apart);
    place(placer, &arena->waits, cpus + arena->wait_slots, sizeof(struct kprof_wait), apart);
#endif
}

/* Places everything for the slot counts now in the arena. Returns whether it fits. */
static int place_tables(struct kprof_arena *arena, const struct kprof_config *config)
{
    struct placer placer = {(uintfptr_t)config->arena, sizeof *arena};
    kprof_u32 cpus = kprof_cpu_count(arena);
    kprof_u32 apart = cpus > 1 ? KPROF_CACHE_LINE : 8;

    place(&placer, &arena->images, arena->images.count, sizeof(struct kprof_image_slot), 8);
    if (KPROF_WITH_MODULES)
        place(&placer, &arena->retired, arena->retired.count, sizeof(struct kprof_entry), 8);
    place(&placer, &arena->cpus, cpus,
          sizeof(struct kprof_cpu) +
              (kprof_u64)arena->sample_slots * sizeof(struct kprof_sample_slot),
          apart);
    place(&placer, &arena->coarse, cpus,
          (kprof_u64)arena->coarse_bins * arena->images.count * sizeof(struct kprof_count), apart);
    if (KPROF_WITH_ARCS || KPROF_HAS_EVENTS)
        place_timelines_and_arcs(&placer, arena,
                                 !KPROF_WITH_ARCS   ? 0
                                 : config->cpu_slot ? cpus
                                                    : 1);
    if (KPROF_WITH_TRACE)
        place(&placer, &arena->labels, arena->labels.count, sizeof(struct kprof_name), 8);
    if (KPROF_HAS_NAMES)
        place(&placer, &arena->threads, arena->threads.count, sizeof(struct kprof_name), 8);
    if (KPROF_WITH_THREADS)
        place(&placer, &arena->thread_ticks, arena->thread_ticks.count,
              sizeof(struct kprof_thread_slot), 8);
    if (KPROF_WITH_TRACE && KPROF_WITH_MODULES)
        place(&placer, &arena->absences, arena->timelines.count ? arena->images.count - 1 : 0,
              sizeof(struct kprof_absences), 8);
    if (KPROF_WITH_STACKS) {
        place(&placer, &arena->stacks, cpus,
              sizeof(struct kprof_tree) + arena->stack_slots * sizeof(struct kprof_node) +
                  kprof_tree_entries(arena) * sizeof(kprof_tree_entry),
              apart);
        place(&placer, &arena->programs, arena->programs.count, sizeof(struct kprof_image_slot), 8);
        place(&placer, &arena->processes, arena->processes.count, sizeof(struct kprof_process_slot),
              8);
    }
    place_measure_tables(&placer, arena, apart);
    if (KPROF_WITH_VALUES) {
        place(&placer, &arena->values, config->value_slots ? config->value_slots : 4096,
              sizeof(struct kprof_value), 8);
        place(&placer, &arena->gcov_scratch, 1, KPROF_GCOV_SCRATCH_BYTES, 8);
    }
    placer.used += kprof_note_bytes_from(arena, 0);
    arena->bytes = KPROF_EXPLAINS && placer.used >> 32 ? ~0u : (kprof_u32)placer.used;
    return placer.used <= config->arena_bytes && placer.used <= ARENA_BYTES_MAX;
}

static int grow_table(struct kprof_arena *arena, const struct kprof_config *config,
                      kprof_u32 *slots, kprof_u32 most)
{
    *slots *= 2;
    if (*slots <= most && place_tables(arena, config))
        return 1;
    *slots /= 2;
    return 0;
}

/* Threads get only what room there is, so they never make an arena too small. */
static void grow_thread_tables(struct kprof_arena *arena, const struct kprof_config *config,
                               kprof_u32 most)
{
    for (kprof_u32 slots = 1; KPROF_WITH_THREADS && slots / 2 < most; slots *= 2) {
        kprof_u32 names = arena->threads.count, ticks = arena->thread_ticks.count;

        arena->threads.count = names > slots ? names : slots;
        arena->thread_ticks.count = slots + 1;
        if (slots > NAME_SLOTS_MAX || !place_tables(arena, config)) {
            arena->threads.count = names;
            arena->thread_ticks.count = ticks;
            return;
        }
    }
}

/* No more than a quarter of the arena. */
static kprof_u32 default_coarse_bins(kprof_size arena_bytes, kprof_u32 sets)
{
    kprof_size affordable = arena_bytes / 4 / sizeof(struct kprof_count) / 16;
    kprof_u32 bins = 16;

    for (; bins < 256 && affordable / 2 >= sets; affordable /= 2)
        bins *= 2;
    return bins;
}

static kprof_u32 within(kprof_u32 least, kprof_size wanted, kprof_u32 most)
{
    return wanted < least ? least : wanted > most ? most : (kprof_u32)wanted;
}

static int size_stack_tables(struct kprof_arena *arena, const struct kprof_config *config)
{
    if (!KPROF_WITH_STACKS)
        return 1;
    if (EXCEEDS(stack_slots, KPROF_STACK_SLOTS_MAX) || EXCEEDS(process_slots, PROCESS_SLOTS_MAX) ||
        EXCEEDS(program_slots, KPROF_STACK_IMAGES_MAX) ||
        EXCEEDS(image_slots, KPROF_STACK_IMAGES_MAX))
        return 0;
    if (KPROF_SMALL_STACKS) {
        arena->stack_slots = config->stack_slots ? config->stack_slots : FRAMES_PER_SAMPLE_SLOT;
        return !EXCEEDS(stack_slots, KPROF_SMALL_STACK_SLOTS_MAX);
    }
    arena->stack_slots =
        power_of_two(config->stack_slots ? config->stack_slots : FRAMES_PER_SAMPLE_SLOT);
    arena->processes.count =
        config->process_slots ? config->process_slots : within(4, config->arena_bytes / 1024, 256);
    arena->programs.count =
        config->program_slots ? config->program_slots : within(2, config->arena_bytes / 8192, 32);
    return 1;
}

static int size_rings(struct kprof_arena *arena, const struct kprof_config *config, kprof_u32 cpus)
{
    kprof_u32 slots = config->event_slots, line = KPROF_CACHE_LINE / sizeof(struct kprof_event);

    if (!KPROF_HAS_EVENTS || !(config->empty_function || (KPROF_WITH_TRACE && slots)))
        return 1;
    arena->timelines.count = cpus;
    if (!KPROF_WITH_TRACE)
        return 1;
    if (EXCEEDS(event_slots, RING_SLOTS_MAX) || EXCEEDS(label_slots, NAME_SLOTS_MAX) ||
        EXCEEDS(thread_slots, NAME_SLOTS_MAX))
        return 0;
    if (slots == 0) {
        kprof_size share =
            config->arena_bytes / (KPROF_WITH_STREAM ? 4 : 2) / sizeof(struct kprof_event) / cpus;

        slots = share < RING_SLOTS_MAX / cpus ? (kprof_u32)share : RING_SLOTS_MAX / cpus;
    }
    arena->ring_slots = slots < RING_SLOTS_MIN ? RING_SLOTS_MIN : (slots + line - 1) & ~(line - 1);
    arena->labels.count = config->label_slots ? power_of_two(config->label_slots) : 16;
    arena->threads.count = config->thread_slots ? power_of_two(config->thread_slots) : 16;
    return 1;
}

#if KPROF_WITH_MEASURES
/* What the port asks for; or else a power of two of them, with about so many bytes for each. */
static kprof_u32 slots_or_share(kprof_u32 asked, kprof_size bytes, unsigned bytes_for_each,
                                kprof_u32 least, kprof_u32 most)
{
    kprof_u32 slots = least;

    while (slots < most && (kprof_size)slots * 2 * bytes_for_each <= bytes)
        slots *= 2;
    return asked ? power_of_two(asked) : slots;
}

/* By default, bills get up to an eighth of the arena, and histograms a sixteenth. */
static int size_measure_tables(struct kprof_arena *arena, const struct kprof_config *config,
                               kprof_u32 cpus)
{
    kprof_size bytes = config->arena_bytes, for_each_cpu = bytes;

    if (EXCEEDS(measure_slots, MEASURE_SLOTS_MAX) || EXCEEDS(bill_slots, TABLE_SLOTS_MAX) ||
        EXCEEDS(wait_slots, NAME_SLOTS_MAX) || EXCEEDS(key_slots, NAME_SLOTS_MAX))
        return 0;
    for (; cpus > 1; cpus -= cpus / 2)
        for_each_cpu /= 2;
    arena->measures.count =
        config->measure_slots ? config->measure_slots : within(4, for_each_cpu / 4096, 16);
    arena->bill_slots = slots_or_share(config->bill_slots, for_each_cpu / 8,
                                       sizeof(struct kprof_bill_slot), 8, 65536);
    arena->wait_slots = slots_or_share(config->wait_slots, bytes, 1024, 8, 1024);
    arena->key_names.count = slots_or_share(config->key_slots, bytes, 2048, 4, 256);
    while (arena->histogram_bits < KPROF_HISTOGRAM_BITS_MAX &&
           arena->measures.count * KPROF_BUCKETS(arena->histogram_bits + 1) *
                   sizeof(struct kprof_count) <=
               for_each_cpu / 16)
        arena->histogram_bits++;
    return 1;
}
#else
#define size_measure_tables(arena, config, cpus) 1
#endif

/* Gives each table the size that the port asks for, or its least. Returns 0 past a limit. */
KPROF_INLINE int size_tables(struct kprof_arena *arena, const struct kprof_config *config)
{
    kprof_u32 cpus = KPROF_WITH_CPUS && config->cpus ? config->cpus : 1;
    kprof_u32 images = KPROF_WITH_MODULES && config->image_slots ? config->image_slots : 1;
    kprof_u32 retired = KPROF_WITH_MODULES ? config->retired_slots : 0;

    if (!size_stack_tables(arena, config) || (KPROF_WITH_CPUS && EXCEEDS(cpus, KPROF_CPUS_MAX)) ||
        (KPROF_WITH_MODULES &&
         (EXCEEDS(image_slots, KPROF_IMAGES_MAX) || EXCEEDS(retired_slots, TABLE_SLOTS_MAX))) ||
        EXCEEDS(sample_slots, TABLE_SLOTS_MAX) ||
        (KPROF_WITH_ARCS && EXCEEDS(arc_slots, TABLE_SLOTS_MAX)) ||
        EXCEEDS(coarse_bins, TABLE_SLOTS_MAX) || !size_rings(arena, config, cpus) ||
        !size_measure_tables(arena, config, cpus))
        return 0;
    if (retired == 0)
        retired = (images - 1) * RETIRED_SLOTS_PER_MODULE;

    arena->cpus.count = cpus;
    arena->images.count = images;
    arena->retired.count = retired ? power_of_two(retired) : 0;
    arena->coarse_bins = config->coarse_bins
                             ? power_of_two(config->coarse_bins)
                             : default_coarse_bins(config->arena_bytes / (KPROF_SMALL_STACKS  ? 16
                                                                          : KPROF_WITH_STREAM ? 4
                                                                                              : 1),
                                                   cpus * images);
    arena->sample_slots = power_of_two(config->sample_slots);
    if (KPROF_WITH_ARCS)
        arena->arc_slots = power_of_two(
            config->arc_slots > KPROF_ARC_GROUP_SLOTS ? config->arc_slots : KPROF_ARC_GROUP_SLOTS);
    return 1;
}

/* A small tree has any number of nodes. It gets as many as fit, up to those in so many bytes. */
static void grow_small_tree(struct kprof_arena *arena, const struct kprof_config *config,
                            kprof_size bytes)
{
    for (kprof_u32 step = KPROF_SMALL_STACK_SLOTS_MAX / 2; step && !config->stack_slots;
         step /= 2) {
        arena->stack_slots += step;
        if (arena->stack_slots > KPROF_SMALL_STACK_SLOTS_MAX || !place_tables(arena, config) ||
            arena->stacks.stride * arena->stacks.count > bytes)
            arena->stack_slots -= step;
    }
}

int kprof_lay_out(struct kprof_arena *arena, const struct kprof_config *config)
{
    int grew;

    if (!size_tables(arena, config))
        return KPROF_EINVAL;
    /*
     * The arena needs more room than it did in its first layout. So that a port's old size still
     * fits, try once more with half as many coarse bins.
     */
    for (unsigned halvings = 0; !place_tables(arena, config); halvings++)
        if (halvings || (arena->coarse_bins /= 2) == 0)
            return KPROF_ESMALL;

    grow_thread_tables(arena, config, config->thread_slots);
    if (KPROF_SMALL_STACKS) {
        if (!config->thread_slots)
            grow_thread_tables(arena, config,
                               within(1, config->arena_bytes / 1024, DEFAULT_THREAD_SLOTS));
        grow_small_tree(
            arena, config,
            config->arena_bytes / 16 *
                ((KPROF_WITH_ARCS && !config->arc_slots ? 9u : 13u) - 3 * KPROF_WITH_STREAM));
    }
    do {
        grew = !config->sample_slots &&
               grow_table(arena, config, &arena->sample_slots, TABLE_SLOTS_MAX);
        if (KPROF_WITH_ARCS && !config->arc_slots &&
            (!grew || arena->arc_slots < arena->sample_slots))
            grew |= grow_table(arena, config, &arena->arc_slots, TABLE_SLOTS_MAX);
        if (KPROF_WITH_STACKS && !KPROF_SMALL_STACKS && !config->stack_slots)
            grew |= grow_table(arena, config, &arena->stack_slots, KPROF_STACK_SLOTS_MAX);
    } while (grew);
    if (KPROF_SMALL_STACKS)
        grow_small_tree(arena, config, config->arena_bytes);
    else if (!config->thread_slots)
        grow_thread_tables(arena, config, DEFAULT_THREAD_SLOTS);
    place_tables(arena, config);
    return 0;
}

#if KPROF_EXPLAINS
/* Some defaults grow with the arena, so the size is raised until it holds its own tables. */
KPROF_NOINLINE void kprof_find_size_needed(const struct kprof_config *config)
{
    struct kprof_config trial;
    struct kprof_arena plan;

    for (unsigned byte = 0; byte < sizeof trial; byte++)
        ((volatile char *)&trial)[byte] = ((const char *)config)[byte]; /* no call to memcpy */
    kprof_core.bytes_needed = 0;
    do {
        kprof_zero(&plan, sizeof plan);
        if (!size_tables(&plan, &trial))
            return;
        if (place_tables(&plan, &trial)) {
            kprof_core.bytes_needed = (kprof_u32)trial.arena_bytes;
            kprof_blame(0, "ask for fewer slots, or raise arena_bytes to ");
            return;
        }
        trial.arena_bytes = plan.bytes;
    } while (plan.bytes <= ARENA_BYTES_MAX);
    kprof_blame(0, "they need over 2 GiB, which no arena_bytes gives; ask for fewer slots or cpus");
}
#endif

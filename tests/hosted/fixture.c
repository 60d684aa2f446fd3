#include "fixture.h"

struct kprof_config config;
byte_vector dumped;
struct profile profile;

int fixture_set_up(void **state)
{
    static uint64_t arena[32768];

    (void)state;
    memset(&kprof_core, 0, sizeof kprof_core);
    memset(&kprof_hook, 0, sizeof kprof_hook);
#if KPROF_HAS_EVENTS
    memset(&kprof_events, 0, sizeof kprof_events);
#endif
    /* A kernel need not hand over zeroed memory. */
    memset(arena, 0xa5, sizeof arena);
    config = (struct kprof_config){
        .arena = arena,
        .arena_bytes = sizeof arena,
        .text_start = TEXT,
        .text_end = TEXT + TEXT_BYTES,
        .sample_slots = 1024,
        .arc_slots = 1024,
        .image_slots = 4,
        .stack_slots = 1,
        .process_slots = 1,
        .program_slots = 1,
        .rate_hz = 1000,
    };
    profile_free(&profile);
    return 0;
}

void begin(unsigned mode)
{
    assert_ok(kprof_init(&config));
    assert_ok(kprof_start(mode));
}

int always_quiet(void)
{
    return 1;
}

void call(uintfptr_t site, uintfptr_t callee)
{
    if (__atomic_load_n(&kprof_hook.gate, __ATOMIC_SEQ_CST) == KPROF_GATE_ARCS)
        kprof_arc_miss(site, callee, kprof_hook.table);
}

void call_times(unsigned times, uintfptr_t site, uintfptr_t callee)
{
    while (times--)
        call(site, callee);
}

int add_module(const char *name, uintfptr_t start)
{
    return kprof_image_add(&(struct kprof_image){.name = name,
                                                 .text_start = start,
                                                 .text_end = start + MODULE_BYTES,
                                                 .build_id = name,
                                                 .build_id_bytes = strlen(name)});
}

int append_bytes(void *vector, const void *bytes, kprof_size length)
{
    for (size_t index = 0; index < length; index++)
        PUSH(*(byte_vector *)vector, ((const uint8_t *)bytes)[index]);
    return 0;
}

enum read_result read_bytes(const uint8_t *bytes, size_t length)
{
    uint8_t *copy = memcpy(allocate(length, 1), bytes, length);
    char *problem = NULL;
    enum read_result result;

    profile_free(&profile);
    result = profile_read_dump(&profile, copy, length, &problem);
    assert_int_equal(problem == NULL, result == READ_COMPLETE);
    free(problem);
    free(copy);
    return result;
}

void read_back(void)
{
    dumped.count = 0;
    assert_ok(kprof_dump(append_bytes, &dumped));
    assert_int_equal(read_bytes(dumped.items, dumped.count), READ_COMPLETE);
}

struct kprof_status status_now(void)
{
    struct kprof_status status;

    assert_ok(kprof_get_status(&status));
    return status;
}

uint32_t image_named(const char *name)
{
    EACH (image, profile.images)
        if (strcmp(image->name, name) == 0)
            return image - profile.images.items;
    return KPROF_NO_IMAGE;
}

uint64_t ticks_in(uint32_t image, uint64_t pc)
{
    uint64_t sum = 0;

    EACH (sample, profile.samples)
        if (sample->image == image && sample->address == pc && !sample->coarse_bytes)
            sum += sample->amount;
    return sum;
}

uint64_t ticks_at(uint64_t pc)
{
    return ticks_in(KERNEL_IMAGE, pc);
}

uint64_t calls_at(uint64_t site, uint64_t callee)
{
    uint64_t sum = 0;

    EACH (arc, profile.arcs)
        if (arc->origin == KPROF_FROM_SITE && arc->site == site - 1 && arc->callee == callee - 1)
            sum += arc->calls;
    return sum;
}

uint64_t calls_from(enum kprof_origin origin, uint64_t callee)
{
    uint64_t sum = 0;

    EACH (arc, profile.arcs)
        if (arc->origin == origin && arc->callee == callee - 1)
            sum += arc->calls;
    return sum;
}

uint64_t counted(enum kprof_counter id)
{
    return profile_counter(&profile, ALL_CPUS, id);
}

static uint64_t sum_ticks(bool coarse)
{
    uint64_t sum = 0;

    EACH (sample, profile.samples)
        if ((sample->coarse_bytes != 0) == coarse)
            sum += sample->amount;
    return sum;
}

uint64_t exact_ticks(void)
{
    return sum_ticks(false);
}

uint64_t coarse_ticks(void)
{
    return sum_ticks(true);
}

uint64_t all_calls(void)
{
    uint64_t sum = 0;

    EACH (arc, profile.arcs)
        sum += arc->calls;
    return sum;
}

uint32_t random_below(uint64_t *seed, uint32_t limit)
{
    *seed = *seed * 6364136223846793005u + 1442695040888963407u; /* Knuth's MMIX generator */
    return (*seed >> 32) * limit >> 32;
}

/* What kprof_print says after kprof_init has failed. */
#include <stdlib.h>

#include "events.h"

static byte_vector said;

static void say(int character)
{
    PUSH(said, character);
}

static const char *refusal_of(const struct kprof_config *bad, int error)
{
    said.count = 0;
    assert_int_equal(kprof_init(bad), error);
    kprof_print(say);
    PUSH(said, 0);
    return (const char *)said.items;
}

#define assert_blames(text, change)                                    \
    do {                                                               \
        struct kprof_config bad = config;                              \
                                                                       \
        change;                                                        \
        assert_non_null(strstr(refusal_of(&bad, KPROF_EINVAL), text)); \
    } while (0)

TEST(an_invalid_argument_is_named_with_its_limit)
{
    configure_events();
    assert_blames("invalid argument: arena is null\n", bad.arena = NULL);
    assert_blames(": name must have 1 to 47 bytes", bad.name = "");
    assert_blames(": build_id is null", bad.build_id_bytes = 4);
    assert_blames(": build_id_bytes must be at most 32", bad.build_id_bytes = 33);
    assert_blames(": user_start must be at most user_end", bad.user_start = 1);
    assert_blames(": cycles_count_down needs cycles_max", bad.cycles_count_down = 1);
#define assert_limit(field, limit) \
    assert_blames(": " #field " must be at most " #limit "\n", bad.field = (limit) + 1)
    assert_limit(cpus, 4096);
    assert_limit(sample_slots, 16777216);
    assert_limit(arc_slots, 16777216);
    assert_limit(coarse_bins, 16777216);
    assert_limit(retired_slots, 16777216);
    assert_limit(image_slots, 255);
    assert_limit(stack_slots, 262144);
    assert_limit(process_slots, 65000);
    assert_limit(program_slots, 255);
    assert_limit(event_slots, 134217728);
    assert_limit(label_slots, 16384);
    assert_limit(thread_slots, 16384);
}

TEST(the_size_that_a_small_arena_is_told_to_have_will_do)
{
    uint64_t seed = 3;

    for (int trial = 0; trial < 100; trial++) {
        const char *advice;
        size_t needed;

        fixture_set_up(NULL);
        configure_events();
        config.arena_bytes = random_below(&seed, 1500);
        config.cpus = 1 + random_below(&seed, 3);
        config.sample_slots = random_below(&seed, 500);
        config.arc_slots = random_below(&seed, 500);
        config.event_slots = random_below(&seed, 2) * 100;
        config.process_slots = config.program_slots = 0;
        advice = strstr(refusal_of(&config, KPROF_ESMALL), "raise arena_bytes to ");
        assert_non_null(advice);
        needed = strtoul(advice + strlen("raise arena_bytes to "), NULL, 10);
        config.arena_bytes = needed / 2;
        assert_int_equal(kprof_init(&config), KPROF_ESMALL);
        config.arena_bytes = needed;
        assert_ok(kprof_init(&config));
    }
}

TEST(tables_that_no_arena_can_hold_get_no_size)
{
    config.cpus = 4096;
    config.sample_slots = 1 << 24;
    assert_non_null(strstr(refusal_of(&config, KPROF_ESMALL), "over 2 GiB"));
}

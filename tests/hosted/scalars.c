/* A port that passes no struct. */
#include "fixture.h"

static int init_from_scalars(void)
{
    return kprof_init_scalars(config.arena, config.arena_bytes, TEXT, TEXT + TEXT_BYTES, 250);
}

static unsigned second_cpu(void)
{
    return 1;
}

TEST(five_scalars_are_enough)
{
    assert_ok(init_from_scalars());
    assert_ok(kprof_start(KPROF_SAMPLES));
    profclock(3, 0, TEXT + TEXT_BYTES - 1);
    read_back();
    assert_int_equal(ticks_at(TEXT + TEXT_BYTES - 1), 3);
    assert_int_equal(status_now().rate_hz, 250);
    assert_int_equal(init_from_scalars(), KPROF_EINITED);
    assert_int_equal(kprof_configure("cpus", 2), KPROF_EINITED);
}

TEST(numbers_texts_and_callbacks_are_set_by_name)
{
    assert_ok(kprof_configure("sample_slots", 128));
    assert_ok(kprof_configure("cpus", 2));
    assert_ok(kprof_configure("name", (uintfptr_t) "mine"));
    assert_ok(kprof_configure("current_cpu", (uintfptr_t)second_cpu));
    assert_ok(kprof_configure("cycles_hz", 5000000000));
    assert_ok(init_from_scalars());
    assert_ok(kprof_start(KPROF_SAMPLES));
    profclock(1, 0, TEXT);
    read_back();
    assert_string_equal(profile.images.items[0].name, "mine");
    assert_int_equal(profile.samples.items[0].cpu, 1);
    assert_int_equal(status_now().sample_slots, 128);
    assert_int_equal(status_now().cycles_hz, 5000000000);
}

static byte_vector said;

static void say(int character)
{
    PUSH(said, character);
}

TEST(a_bad_field_fails_the_next_init_which_says_why)
{
    const char *const names[] = {"cpu", "cpus_", "", NULL, "gcov_info", "cpus"};

    for (unsigned index = 0; index < sizeof names / sizeof *names; index++) {
        assert_int_equal(kprof_configure(names[index], index < 5 ? 2 : 0x100000002), KPROF_EINVAL);
        assert_int_equal(init_from_scalars(), KPROF_EINVAL);
    }
    kprof_print(say);
    PUSH(said, 0);
    assert_non_null(strstr((const char *)said.items, "kprof_configure was given an unknown field"));
    assert_ok(init_from_scalars());
    assert_int_equal(status_now().cpus, 1);
}

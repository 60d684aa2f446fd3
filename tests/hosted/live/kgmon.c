/* kgmon in the kernel's own shell. */
#include "link.h"

static byte_vector screen;

static void put(int character)
{
    PUSH(screen, (uint8_t)character);
}

static int kgmon(const char *line)
{
    char *words = format_text("kgmon %s", line), *argv[9];
    int argc = 0, status;

    for (char *word = strtok(words, " "); word; word = strtok(NULL, " "))
        argv[argc++] = word;
    screen.count = 0;
    status = kprof_kgmon(argc, argv, put);
    put(0);
    free(words);
    return status;
}

#define assert_shows(text) assert_non_null(strstr((char *)screen.items, text))

TEST(flags_start_what_they_do_in_the_program_kgmon)
{
    const struct {
        const char *line;
        unsigned mode;
        const char *shown;
    } cases[] = {{"", 0, "is off.\n"},
                 {"-b", BOTH, "is running.\n"},
                 {"-gb", BOTH | KPROF_STACKS, "  stacks: 0; 0 of 1 slots used\n"},
                 {"-b -h", 0, "is off.\n"},
                 {"-bB", KPROF_TIMING | KPROF_ARCS, "(high resolution).\n  cycles: 0;"},
                 {"-t", KPROF_TRACE, "  events: 0; 64 slots for each CPU\n"},
                 {"-t -o", KPROF_TRACE | KPROF_OVERWRITE, "(tracing, overwriting)"},
                 {"-gelock", KPROF_MEASURES, "  bills: 0;"},
                 {"-be lock,alloc -g", BOTH | KPROF_STACKS | KPROF_MEASURES, "  bills: 0;"}};

    configure_events();
    assert_ok(kprof_init(&config));
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        assert_ok(kgmon("-hr"));
        assert_ok(kgmon(cases[index].line));
        assert_int_equal(status_now().mode, cases[index].mode);
        assert_shows(cases[index].shown);
    }
}

TEST(wrong_usage_changes_nothing)
{
    const char *lines[] = {"-g",  "-rx", "b",     "-", "-r -e", "-elock -ealloc",
                           "-bt", "-ro", "--help"};

    begin(KPROF_SAMPLES);
    profclock(3, 0, TEXT);
    for (size_t index = 0; index < sizeof lines / sizeof *lines; index++) {
        assert_int_equal(kgmon(lines[index]), 2);
        assert_shows("usage: kgmon");
    }
    assert_int_equal(kprof_kgmon(0, NULL, NULL), 2);
    assert_true(status_now().mode == KPROF_SAMPLES && status_now().exact_ticks == 3);
}

TEST(a_failure_names_its_step_and_its_cause)
{
    assert_int_equal(kgmon("-b"), 1);
    assert_shows("kprof_init has not succeeded");
    begin(KPROF_SAMPLES);
    assert_int_equal(kgmon("-e locks"), 1);
    assert_shows("kgmon: cannot start profiling: no measure has that name");
    assert_ok(kprof_lock());
    assert_int_equal(kgmon("-Cr"), 1);
    assert_string_equal(screen.items,
                        "kgmon: cannot print the dump: another profiling request is in progress\n");
}

TEST(the_status_has_the_counts_and_the_losses)
{
    begin(BOTH);
    profclock(3, 0, TEXT);
    profclock(40, 1, 0);
    call_times(2, TEXT + 8, TEXT + 64);
    assert_ok(kgmon(""));
    assert_string_equal(screen.items, "kgmon: kernel profiling is running.\n"
                                      "  samples: 43; 1 of 1024 slots used\n"
                                      "  calls: 2; 1 of 1024 slots used\n");
    profclock(500, 0, 8);
    kprof_freeze();
    assert_ok(kgmon(""));
    assert_shows("is frozen.\n  samples: 543;");
    assert_shows("  lost: 500 counts");
}

static void put_while_sampling(int character)
{
    profclock(1, 0, TEXT);
    put(character);
}

TEST(no_sample_falls_between_printing_and_resetting)
{
    uint64_t taken;

    begin(KPROF_SAMPLES);
    profclock(1000, 0, TEXT);
    assert_ok(kprof_kgmon(2, (char *[]){"kgmon", "-Cr"}, put_while_sampling));
    taken = 1000 + screen.count;
    assert_int_equal(read_session(screen.items, screen.count, 0, (struct time_range){0}),
                     READ_COMPLETE);
    assert_int_equal(exact_ticks() + status_now().exact_ticks, taken);
    taken = status_now().exact_ticks;
    assert_ok(kgmon("-hCr"));
    assert_int_equal(read_session(screen.items, screen.count, 0, (struct time_range){0}),
                     READ_COMPLETE);
    assert_true(exact_ticks() == taken && status_now().exact_ticks == 0);
}

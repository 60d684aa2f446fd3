/* Bills, their histograms, and the choice of measures. */
#include "billing.h"

TEST(each_key_has_its_count_sum_and_maximum)
{
    prepare();
    begin_measures("bytes");
    for (unsigned amount = 0; amount <= 100; amount++)
        kprof_bill(&bytes, amount, amount % 2);
    read_back();
    assert_billed("bytes", 0, 51, 2550, 100);
    assert_billed("bytes", 1, 50, 2500, 99);
    assert_int_equal(status_now().bills, 101);
    assert_int_equal(status_now().bill_slots_used, 2);
}

TEST(a_measure_that_is_off_evaluates_nothing_and_records_nothing)
{
    unsigned evaluations = 0;

    prepare();
    kprof_bill(&bytes, ++evaluations, 0);
    begin_measures("waits");
    kprof_bill(&bytes, ++evaluations, 0);
    kprof_do_bill(&bytes, 1, 0);
    assert_ok(kprof_stop());
    kprof_span_end(&waits, kprof_span_begin(&waits), 0);
    kprof_do_span_end(&waits, kprof_do_span_begin(&waits), 0);
    kprof_sample_event(&misses, 1, &(struct kprof_tick){0});
    read_back();
    assert_int_equal(evaluations + profile.samples.count, 0);
    assert_int_equal(find_measure(&profile, "bytes"), NO_MEASURE);
    assert_int_not_equal(find_measure(&profile, "waits"), NO_MEASURE);
}

TEST(every_amount_lies_in_its_bucket_and_a_maximum_is_right_to_seven_digits)
{
    static uint64_t large_arena[1 << 20];
    uint64_t seed = 1;

    for (unsigned round = 0; round < 400; round++) {
        uint64_t amount =
            ((uint64_t)random_below(&seed, ~0u) << 30 | random_below(&seed, 1 << 30)) >> round % 63;
        const struct bucket *bucket;

        fixture_set_up(NULL);
        prepare();
        config.measure_slots = 1;
        if (round % 40 == 0) {
            config.arena = large_arena;
            config.arena_bytes = sizeof large_arena;
        }
        begin_measures("bytes");
        kprof_bill(&bytes, amount, 0);
        read_back();
        bucket = profile.buckets.items;
        assert_true(profile.buckets.count == 1 && bucket->count == 1);
        assert_true(bucket->least <= amount && amount <= bucket->most);
        assert_true(amount >> 40 || bucket->most - bucket->least <= amount / 32);
        assert_int_equal(billed("bytes", 0).amount, amount);
        assert_true(amount - billed("bytes", 0).bills.max <=
                    (KPROF_WIDE || amount < 1u << 31 ? 0 : amount >> 24));
    }
}

TEST(a_span_bills_the_cycles_between_its_calls)
{
    kprof_u64 span;

    prepare();
    config.cycles_hz = 500000000;
    now = 0;
    begin_measures("waits");
    span = kprof_span_begin(&waits);
    now += 21;
    kprof_span_end(&waits, span, 7);
    span = kprof_span_begin(&waits);
    now -= 5;
    kprof_span_end(&waits, span, 7);
    read_back();
    assert_billed("waits", 7, 2, 42, 42);
    assert_int_equal(counted(KPROF_CYCLES_WENT_BACK), 1);
}

TEST(a_full_table_keeps_count_sum_and_maximum)
{
    prepare();
    config.bill_slots = 4;
    begin_measures("bytes");
    for (unsigned key = 1; key <= 10; key++)
        kprof_bill(&bytes, key, key);
    read_back();
    assert_billed("bytes", ANY_KEY, 10, 55, 10);
    assert_billed("bytes", 0, 6, 45, 10);
    assert_int_equal(status_now().counters[KPROF_BILLS_UNPLACED], 6);
}

TEST(a_full_tree_leaves_a_bill_its_place_and_key)
{
    prepare();
    config.stack_slots = 1;
    begin_measures("bytes");
    kprof_bill(&bytes, 5, 9);
    read_back();
    assert_billed("bytes", 9, 1, 5, 5);
    assert_true(!profile.samples.items->frame && profile.samples.items->image == KERNEL_IMAGE);
    assert_int_equal(counted(KPROF_BILLS_UNSTACKED), 1);
}

TEST(without_the_stacks_end_a_bill_has_its_caller_and_says_why_no_more)
{
    const struct frame *frame;

    prepare();
    begin_measures("bytes");
    kprof_bill(&bytes, 5, 9);
    read_back();
    frame = frame_at(&profile, profile.samples.items->frame);
    assert_in_range(
        frame->address -
            (uintfptr_t)without_the_stacks_end_a_bill_has_its_caller_and_says_why_no_more,
        1, 2000);
    assert_int_equal(frame_at(&profile, frame->parent)->address, KPROF_CUT_NO_BOUNDS);
}

TEST(a_bill_from_an_unknown_cpu_is_a_counted_loss)
{
    prepare();
    config.cpus = 2;
    config.sample_slots = config.arc_slots = 8;
    begin_measures("bytes,misses");
    for (this_cpu = 0; this_cpu < 3; this_cpu++) {
        kprof_bill(&bytes, 1, 0);
        kprof_sample_event(&misses, 1, &(struct kprof_tick){.cpu = this_cpu});
    }
    read_back();
    assert_int_equal(profile.samples.count, 4);
    assert_int_equal(counted(KPROF_BILLS_BAD_CPU), 2);
}

TEST(samples_of_an_event_keep_their_place_or_their_origin)
{
    const struct kprof_registers registers = {0};

    configure_events();
    config.stack_slots = 16;
    begin_measures("misses");
    assert_ok(add_module("module", MODULE));
    kprof_sample_event(&misses, 1000, &(struct kprof_tick){.pc = MODULE + 8});
    kprof_sample_event(&misses, 200, &(struct kprof_tick){.pc = 8, .state = KPROF_IN_USER});
    kprof_sample_event(&misses, 30, &(struct kprof_tick){.pc = 8});
    kprof_sample_event(&misses, 4, &(struct kprof_tick){.pc = TEXT, .registers = &registers});
    assert_ok(kprof_image_remove(MODULE));
    assert_ok(add_module("other", MODULE));
    read_back();
    assert_billed("misses", 0, 4, 1234, 1000);
    EACH (sample, profile.samples) {
        assert_int_equal(sample->image, sample->amount == 1000 ? image_named("module")
                                        : sample->amount == 4  ? KERNEL_IMAGE
                                                               : NO_IMAGE);
        assert_int_equal(sample_counter(&profile, sample) == KPROF_TICKS_USER,
                         sample->amount == 200);
    }
}

TEST(objects_of_one_name_are_one_key)
{
    const struct name *name;

    prepare();
    begin_measures("waits,bytes");
    kprof_key_name(0x1000, "pipe");
    kprof_key_name(0x2000, "old");
    kprof_key_name(0x2000, "pipe");
    for (uintfptr_t key = 0x1000; key <= 0x3000; key += 0x1000) {
        kprof_bill(&waits, key, key);
        kprof_bill(&bytes, 1, key);
    }
    read_back();
    name = profile.key_names.items;
    assert_int_equal(profile.key_names.count, 1);
    assert_string_equal(name->text, "pipe");
    assert_billed("waits", name->number, 2, 0x3000, 0x2000);
    assert_billed("waits", 0x3000, 1, 0x3000, 0x3000);
    assert_billed("bytes", 0x1000, 1, 1, 1);
}

TEST(a_dump_that_resets_takes_each_bill_once)
{
    prepare();
    begin_measures("bytes");
    for (unsigned amount = 9; amount >= 8; amount--) {
        kprof_bill(&bytes, amount, 0);
        dumped.count = 0;
        assert_ok(kprof_dump_and_reset(append_bytes, &dumped));
        assert_int_equal(read_bytes(dumped.items, dumped.count), READ_COMPLETE);
        assert_billed("bytes", 0, 1, amount, amount);
        assert_int_equal(profile.buckets.count, 1);
    }
}

TEST(a_reset_frees_the_slots_of_measures_only_when_no_bill_is_in_flight)
{
    for (int is_quiet = 0; is_quiet < 2; is_quiet++) {
        fixture_set_up(NULL);
        prepare();
        config.measure_slots = 2;
        config.quiesce = is_quiet ? always_quiet : NULL;
        begin_measures("bytes");
        kprof_bill(&bytes, 1, 0);
        assert_ok(kprof_choose_measures("waits"));
        assert_int_equal(kprof_choose_measures("misses,waits"), KPROF_EMEASURES);
        assert_true(kprof_measure_is_on(&waits) && !kprof_measure_is_on(&bytes));
        assert_ok(kprof_reset());
        read_back();
        assert_int_equal(profile.measures.count, 2);
        assert_int_equal(profile.samples.count + profile.buckets.count, 0);
        assert_int_equal(status_now().bill_slots_used, !is_quiet);
        assert_int_equal(kprof_choose_measures("misses,waits"), is_quiet ? 0 : KPROF_EMEASURES);
    }
}

TEST(a_freeze_shuts_the_gates)
{
    prepare();
    begin_measures("bytes");
    kprof_freeze();
    assert_ok(kprof_choose_measures("bytes"));
    assert_false(kprof_measure_is_on(&bytes));
    assert_ok(kprof_start(KPROF_MEASURES | KPROF_SAMPLES));
    assert_true(kprof_measure_is_on(&bytes));
}

TEST(bad_declarations_and_choices_are_refused)
{
    struct kprof_measure bad[] = {KPROF_MEASURE("time", "x", 0, 0),
                                  KPROF_MEASURE("lock", "x", 0, 0),
                                  KPROF_MEASURE("a,b", "x", 0, 0),
                                  KPROF_MEASURE("", "x", 0, 0),
                                  KPROF_MEASURE("a", 0, 0, 0),
                                  KPROF_MEASURE("a", "x", 0, 0x100),
                                  KPROF_MEASURE("a", "x", "twenty-four letters long", 0)};

    assert_int_equal(kprof_measure_declare(&bytes), KPROF_ENOINIT);
    assert_int_equal(kprof_choose_measures("lock"), KPROF_ENOINIT);
    assert_ok(kprof_init(&config));
    assert_int_equal(kprof_start(KPROF_MEASURES), KPROF_ENOMEASURE);
    for (size_t index = 0; index < sizeof bad / sizeof *bad; index++)
        assert_int_equal(kprof_measure_declare(&bad[index]), KPROF_EINVAL);
    assert_ok(kprof_measure_declare(&bytes));
    assert_ok(kprof_measure_declare(&bytes));
    assert_int_equal(kprof_choose_measures(NULL), KPROF_EINVAL);
    assert_int_equal(kprof_choose_measures(""), KPROF_ENOMEASURE);
    assert_int_equal(kprof_choose_measures("alloc,"), KPROF_ENOMEASURE);
    assert_int_equal(kprof_choose_measures("byte"), KPROF_ENOMEASURE);
    assert_int_equal(kprof_choose_measures("bytess"), KPROF_ENOMEASURE);
    assert_ok(kprof_choose_measures("alloc,bytes,alloc"));
}

TEST(after_a_stop_and_a_quiet_reset_other_measures_may_have_every_slot)
{
    prepare();
    config.measure_slots = 1;
    config.quiesce = always_quiet;
    begin_measures("bytes");
    kprof_bill(&bytes, 1, 0);
    assert_ok(kprof_stop());
    assert_int_equal(kprof_choose_measures("alloc"), KPROF_EMEASURES);
    assert_ok(kprof_reset());
    assert_ok(kprof_choose_measures("alloc"));
    assert_ok(kprof_start(KPROF_MEASURES));
    kprof_alloc(7);
    read_back();
    assert_billed("alloc", 7, 1, 7, 7);
    assert_int_equal(profile.samples.count, 1);
}

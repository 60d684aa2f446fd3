/* Streams of counts, against the dump of the same kernel. */
#include <pthread.h>

#include "link.h"

#define EVERYTHING (BOTH | KPROF_STACKS | KPROF_MEASURES)

static struct kprof_measure bytes = KPROF_MEASURE("bytes", "bytes", "port", KPROF_MEASURE_OBJECTS);

static uint64_t mix(uint64_t hash, uint64_t number)
{
    hash = (hash ^ number) * 0x9e3779b97f4a7c15u;
    return hash ^ hash >> 29;
}

static uint64_t mix_text(uint64_t hash, const char *text)
{
    while (*text)
        hash = mix(hash, *text++);
    return hash;
}

static uint64_t mix_place(uint64_t hash, uint32_t image, uint64_t address)
{
    return mix(mix_text(hash, image == NO_IMAGE ? "" : profile.images.items[image].name), address);
}

/* Each amount times a hash of whose it is. So equal profiles give equal sums, in any order. */
static uint64_t fingerprint(void)
{
    uint64_t sum = 0, greatest = 0;

    EACH (sample, profile.samples) {
        uint64_t hash = mix_text(sample->cpu + 1, profile.measures.items[sample->measure].name);

        hash = mix_place(mix(mix(hash, sample->key), sample->coarse_bytes), sample->image,
                         sample->address);
        for (uint32_t frame = sample->frame; frame; frame = frame_at(&profile, frame)->parent)
            hash =
                mix(mix(hash, frame_at(&profile, frame)->address), frame_at(&profile, frame)->kind);
        if (sample->frame && sample->process < OTHER_PROCESSES)
            hash =
                mix_text(mix(hash, sample->thread), profile.processes.items[sample->process].name);
        sum += hash * sample->amount + mix(hash, 1) * sample->bills.count;
        greatest =
            hash % 97 * sample->bills.max > greatest ? hash % 97 * sample->bills.max : greatest;
    }
    EACH (arc, profile.arcs)
        sum += mix_place(mix_place(mix(arc->cpu, arc->origin), arc->site_image, arc->site),
                         arc->image, arc->callee) *
               arc->calls;
    EACH (counter, profile.counters)
        sum += mix(counter->cpu + 1, counter->id) * counter->value;
    EACH (bucket, profile.buckets)
        sum += mix(bucket->least + 1, bucket->most << 8) * bucket->count;
    EACH (process, profile.processes)
        sum += mix_text(process->id, process->name) * process->unstacked;
    return sum + greatest;
}

static void assert_stream_equals_dump(void)
{
    uint64_t streamed;

    read_stream();
    streamed = fingerprint();
    read_back();
    assert_int_equal(streamed, fingerprint());
}

static void take_sample(uint64_t *seed, uintfptr_t pc, unsigned cpu)
{
    uintfptr_t stack[6] = {(uintfptr_t)&stack[2], TEXT + 16 * random_below(seed, 3) + 8, 0,
                           TEXT + 0x800};
    struct kprof_registers registers = {.sp = (uintfptr_t)stack,
                                        .fp = (uintfptr_t)stack,
                                        .stack_start = (uintfptr_t)stack,
                                        .stack_end = (uintfptr_t)(stack + 6)};

    kprof_sample(&(struct kprof_tick){.pc = pc,
                                      .cpu = cpu,
                                      .state = random_below(seed, 9) / 4,
                                      .ticks = 1u << random_below(seed, 31),
                                      .missed = !random_below(seed, 50),
                                      .thread = random_below(seed, 5),
                                      .registers = random_below(seed, 2) ? &registers : NULL});
}

static void record_something(uint64_t *seed, unsigned cpu)
{
    uintfptr_t pc = (random_below(seed, 4) ? TEXT : MODULE) + 8 + 8 * random_below(seed, 60);

    switch (random_below(seed, 3)) {
    case 0:
        take_sample(seed, pc, cpu);
        break;
    case 1:
        call(TEXT + 8 + 8 * random_below(seed, 2), pc);
        break;
    default:
        kprof_sample_event(&bytes, (uint64_t)random_below(seed, 1000) << random_below(seed, 20),
                           &(struct kprof_tick){.pc = pc, .cpu = cpu});
        kprof_bill(&bytes, random_below(seed, 100), 8 * random_below(seed, 4));
    }
}

static void begin_everything(bool as_text)
{
    configure_stream(as_text);
    config.cpus = 2;
    config.bill_slots = 32;
    init_stream();
    assert_ok(kprof_measure_declare(&bytes));
    assert_ok(kprof_choose_measures("bytes"));
    assert_ok(kprof_start(EVERYTHING));
}

TEST(whatever_the_link_takes_the_differences_sum_to_the_dump)
{
    for (uint64_t run = 0; run < 40; run++) {
        uint64_t seed = run;

        fixture_set_up(NULL);
        begin_everything(run % 2);
        for (unsigned step = 0; step < 100 * run; step++) {
            record_something(&seed, this_cpu = random_below(&seed, 3));
            if (!random_below(&seed, 100) && kprof_image_remove(MODULE) != 0)
                add_module(random_below(&seed, 2) ? "one" : "two", MODULE);
            if (!random_below(&seed, 100))
                kprof_thread_name(random_below(&seed, 5), step % 2 ? "odd" : "even");
            if (!random_below(&seed, 500))
                kprof_key_name(16, "sixteen");
            now += random_below(&seed, ROUND / 16);
            link_room = random_below(&seed, 8 + 4 * run);
            assert_true(poll_stream() >= 0);
        }
        assert_stream_equals_dump();
        assert_int_equal(sessions, 1);
    }
}

TEST(what_was_sent_of_a_module_is_not_sent_again_when_the_retired_table_is_full)
{
    configure_stream(false);
    config.retired_slots = 1;
    init_stream();
    assert_ok(add_module("one", MODULE));
    assert_ok(kprof_start(KPROF_SAMPLES));
    for (int half = 0; half < 2; half++) {
        next_round();
        profclock(5, 0, MODULE + 8);
        profclock(5, 0, MODULE + 16);
    }
    assert_ok(kprof_image_remove(MODULE));
    read_stream();
    assert_true(exact_ticks() == 15 && coarse_ticks() == 5);
}

static void *record_in_thread(void *cpu)
{
    uint64_t seed = (uintptr_t)cpu;

    for (unsigned step = 0; step < 100000; step++)
        record_something(&seed, (uintptr_t)cpu);
    return NULL;
}

TEST(the_sum_is_exact_while_other_cpus_record)
{
    pthread_t threads[2];

    configure_stream(false);
    config.cpus = 2;
    config.stack_slots = 512;
    config.cycles_hz = 0;
    init_stream();
    assert_ok(kprof_measure_declare(&bytes));
    assert_ok(kprof_choose_measures("bytes"));
    assert_ok(kprof_start(EVERYTHING));
    for (uintptr_t cpu = 0; cpu < 2; cpu++)
        pthread_create(&threads[cpu], NULL, record_in_thread, (void *)cpu);
    for (unsigned cpu = 0; cpu < 2; cpu++)
        while (pthread_tryjoin_np(threads[cpu], NULL) != 0)
            if (wire.count < 1 << 22)
                flush_stream();
    assert_stream_equals_dump();
}

TEST(a_gain_of_just_two_to_the_32_is_not_overlooked)
{
    configure_stream(false);
    init_stream();
    assert_ok(kprof_start(KPROF_SAMPLES));
    flush_stream();
    for (int quarter = 0; quarter < 4; quarter++)
        profclock(1 << 30, 0, TEXT + 8);
    next_round();
    read_stream();
    assert_int_equal(ticks_at(TEXT + 8), 1ull << 32);
}

/* Round n has n samples at one PC, and the stack table is used too. */
static void stream_rounds(unsigned rounds, size_t *ends)
{
    const struct kprof_registers registers = {0};

    configure_stream(false);
    init_stream();
    assert_ok(kprof_start(KPROF_SAMPLES | KPROF_STACKS));
    flush_stream();
    for (unsigned round = 1; round <= rounds; round++) {
        kprof_sample(&(struct kprof_tick){.pc = TEXT + 8, .ticks = round, .registers = &registers});
        next_round();
        ends[round] = wire.count;
    }
    read_stream();
}

TEST(a_range_of_times_has_just_its_rounds)
{
    size_t ends[41];

    stream_rounds(40, ends);
    assert_int_equal(
        read_session(wire.items, wire.count, 0, (struct time_range){true, 1, 2, false}),
        READ_COMPLETE);
    assert_int_equal(ticks_at(TEXT + 8), 5 + 6 + 7 + 8);
    assert_true(profile.run.from_ms == 1000 && profile.run.until_ms == 2000);
    assert_int_equal(
        read_session(wire.items, wire.count, 0, (struct time_range){true, 11, 12, false}),
        READ_FAILED);
}

TEST(a_late_reader_gets_what_it_saw_and_is_told_what_came_before)
{
    size_t ends[41];

    stream_rounds(40, ends);
    assert_int_equal(
        read_session(wire.items + ends[9] - 3, ends[30] - ends[9] + 9, 0, (struct time_range){0}),
        READ_DAMAGED);
    assert_int_equal(ticks_at(TEXT + 8), (11 + 30) * 20 / 2);
    assert_int_equal(profile.run.missed[KPROF_TOTAL_TICKS], (1 + 10) * 10 / 2);
    assert_true(profile.run.flags & KPROF_RUN_JOINED_LATE && profile.run.flags & KPROF_RUN_UNENDED);

    assert_int_equal(
        read_session(wire.items + ends[1], ends[9] - ends[1], 0, (struct time_range){0}),
        READ_DAMAGED);
    assert_true(ticks_at(TEXT + 8) == 0 && profile.run.undescribed == (3 + 9) * 7 / 2);
    assert_int_equal(
        read_session(wire.items + ends[1], ends[3] - ends[1], 0, (struct time_range){0}),
        READ_FAILED);
}

TEST(what_is_seen_and_what_is_missed_add_up_whichever_byte_is_damaged)
{
    size_t ends[13];

    stream_rounds(12, ends);
    for (size_t at = ends[1]; at < ends[12]; at++) {
        wire.items[at] ^= 1 << at % 8;
        assert_int_equal(read_session(wire.items, wire.count, 0, (struct time_range){0}),
                         READ_DAMAGED);
        assert_int_equal(profile.run.lost_packets, 1);
        assert_int_equal(ticks_at(TEXT + 8) + profile.run.missed[KPROF_TOTAL_TICKS], 12 * 13 / 2);
        wire.items[at] ^= 1 << at % 8;
    }
}

static void reset_now(void)
{
    kprof_mark_reset();
    kprof_samples_reset(kprof_core.arena, 1);
    kprof_mark_reset();
}

TEST(a_reset_begins_a_session_even_in_the_middle_of_a_call)
{
    for (unsigned reading = 1; reading <= 2; reading++) {
        fixture_set_up(NULL);
        configure_stream(false);
        init_stream();
        assert_ok(kprof_start(KPROF_SAMPLES));
        profclock(5, 0, TEXT + 8);
        next_round();
        interrupt_after_readings(reading, reset_now);
        next_round();
        profclock(3, 0, TEXT + 16);
        read_stream();
        assert_true(sessions == 2 && exact_ticks() == 3 && ticks_at(TEXT + 16) == 3);
        assert_int_equal(read_session(wire.items, wire.count, 0, (struct time_range){0}),
                         READ_COMPLETE);
        assert_true(exact_ticks() == 5 && ticks_at(TEXT + 8) == 5);
    }
}

static void control_meanwhile(void)
{
    assert_int_equal(add_module("one", MODULE), KPROF_EBUSY);
    assert_ok(kprof_stop());
}

TEST(a_task_that_preempts_the_stream_can_stop_recording)
{
    configure_stream(false);
    init_stream();
    assert_ok(kprof_start(KPROF_ARCS));
    interrupt_after_readings(1, control_meanwhile);
    flush_stream();
    assert_int_equal(status_now().mode, 0);
    assert_ok(add_module("one", MODULE));
}

TEST(a_session_that_is_too_short_to_read_still_has_its_number)
{
    size_t ends[4], end;

    stream_rounds(3, ends);
    end = wire.count;
    assert_ok(kprof_reset());
    assert_ok(kprof_start(KPROF_SAMPLES));
    flush_stream();
    next_round();
    wire.items[end + 8] ^= 1;
    assert_int_equal(read_session(wire.items, wire.count, 1, (struct time_range){0}), READ_FAILED);
    assert_int_equal(sessions, 2);
}

static kprof_size send_again(const void *data, kprof_size length)
{
    (void)data;
    assert_int_equal(poll_stream(), KPROF_EBUSY);
    return length;
}

TEST(a_call_says_whether_to_call_again_and_a_stopped_kernel_falls_silent)
{
    assert_int_equal(poll_stream(), KPROF_ENOINIT);
    configure_stream(true);
    init_stream();
    assert_int_equal(kprof_stream_text(NULL), KPROF_EINVAL);
    link_room = 0;
    while (poll_stream() == KPROF_STREAM_MORE)
        continue;
    assert_int_equal(poll_stream(), KPROF_STREAM_BLOCKED);
    kprof_stream_text(send_again);
    flush_stream();
    wire.count = 0;
    for (int round = 0; round < 20; round++)
        next_round();
    assert_int_equal(wire.count, 0);
    kprof_mark_reset();
    assert_int_equal(poll_stream(), KPROF_EBUSY);
}

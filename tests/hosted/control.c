/* kprof_control, called by a pretend process with one small stretch of memory. */
#include "events.h"

#define BASE 0x1000u
#define BUFFER (BASE + sizeof(struct kprof_request))
#define UNTOUCHED 0xee

static struct {
    struct kprof_request request;
    uint8_t buffer[1024];
} process;
static uintfptr_t writable_from;

static bool is_mapped(uintfptr_t address, kprof_size bytes)
{
    return address - BASE <= sizeof process && bytes <= sizeof process - (address - BASE);
}

static int copy_in(void *to, uintfptr_t from, kprof_size bytes)
{
    if (!is_mapped(from, bytes))
        return 1;
    memcpy(to, (char *)&process + (from - BASE), bytes);
    return 0;
}

static int copy_out(uintfptr_t to, const void *from, kprof_size bytes)
{
    if (!is_mapped(to, bytes) || to < writable_from)
        return 1;
    memcpy((char *)&process + (to - BASE), from, bytes);
    return 0;
}

static void begin_with_process(void)
{
    writable_from = BASE;
    config.copy_in = copy_in;
    config.copy_out = copy_out;
    begin(BOTH);
    profclock(7, 0, TEXT + 4);
    call_times(3, TEXT + 8, TEXT + 64);
}

static int ask(int privileged, struct kprof_request request)
{
    process.request = request;
    memset(process.buffer, UNTOUCHED, sizeof process.buffer);
    return kprof_control(BASE, privileged);
}

#define AS_ROOT(...) ask(1, (struct kprof_request){__VA_ARGS__})
#define AS_USER(...) ask(0, (struct kprof_request){__VA_ARGS__})

TEST(port_without_copy_callbacks_has_no_control_entry)
{
    begin(BOTH);
    assert_int_equal(kprof_control(BASE, 1), KPROF_ENOTSUP);
}

TEST(each_operation_takes_effect)
{
    begin_with_process();
    assert_ok(AS_ROOT(.op = KPROF_OP_STOP));
    assert_int_equal(status_now().mode, 0);
    assert_ok(AS_ROOT(.op = KPROF_OP_RESET));
    assert_int_equal(status_now().exact_ticks, 0);
    assert_ok(AS_ROOT(.op = KPROF_OP_SET_RATE, .value = 1000));
    assert_int_equal(AS_ROOT(.op = KPROF_OP_SET_RATE, .value = 999), KPROF_ECLOCK);
    assert_ok(AS_ROOT(.op = KPROF_OP_START, .value = KPROF_ARCS));
    assert_int_equal(status_now().mode, KPROF_ARCS);
}

TEST(unprivileged_caller_may_only_ask_for_status)
{
    begin_with_process();
    for (unsigned op = KPROF_OP_START; op < KPROF_OP_DUMP; op++)
        assert_int_equal(AS_USER(.op = op), KPROF_EPERM);
    assert_int_equal(AS_USER(.op = KPROF_OP_DUMP, .buffer = BUFFER, .length = 1024), KPROF_EPERM);
    assert_int_equal(process.buffer[0], UNTOUCHED);
    assert_int_equal(status_now().mode, BOTH);
    assert_int_equal(status_now().exact_ticks, 7);
}

TEST(unknown_operations_and_unused_fields_are_refused)
{
    begin_with_process();
    assert_int_equal(AS_ROOT(.op = 0), KPROF_EINVAL);
    assert_int_equal(AS_ROOT(.op = UINT32_MAX), KPROF_EINVAL);
    assert_int_equal(AS_ROOT(.op = KPROF_OP_START, .value = 1u << 31), KPROF_EINVAL);
    for (unsigned op = KPROF_OP_STATUS; op <= KPROF_OP_DUMP; op++) {
        unsigned value = op == KPROF_OP_START || op == KPROF_OP_SET_RATE;

        assert_int_equal(AS_ROOT(.op = op, .value = value, .reserved[0] = 1), KPROF_EINVAL);
        assert_int_equal(AS_ROOT(.op = op, .value = value, .reserved[1] = 1), KPROF_EINVAL);
        assert_int_equal(AS_ROOT(.op = op, .value = value, .reserved[2] = 1), KPROF_EINVAL);
        if (!value)
            assert_int_equal(AS_ROOT(.op = op, .value = 1), KPROF_EINVAL);
        if (op == KPROF_OP_STATUS || op == KPROF_OP_DUMP)
            continue;
        assert_int_equal(AS_ROOT(.op = op, .value = value, .buffer = BUFFER), KPROF_EINVAL);
        assert_int_equal(AS_ROOT(.op = op, .value = value, .length = 1), KPROF_EINVAL);
    }
    assert_int_equal(status_now().exact_ticks, 7);
}

TEST(bad_addresses_fault_and_leave_the_lock_free)
{
    const unsigned queries[] = {KPROF_OP_STATUS, KPROF_OP_DUMP};

    begin_with_process();
    assert_int_equal(kprof_control(0, 1), KPROF_EFAULT);
    assert_int_equal(kprof_control(UINTPTR_MAX - 4, 1), KPROF_EFAULT);
    for (unsigned n = 0; n < 2; n++) {
        unsigned op = queries[n];

        writable_from = BASE;
        assert_int_equal(AS_ROOT(.op = op, .buffer = 0, .length = 1024), KPROF_EFAULT);
        assert_int_equal(AS_ROOT(.op = op, .buffer = BUFFER + 1000, .length = 1024), KPROF_EFAULT);
        assert_int_equal(AS_ROOT(.op = op, .buffer = BUFFER, .length = UINT64_MAX), KPROF_EFAULT);
        writable_from = BUFFER;
        assert_int_equal(AS_ROOT(.op = op, .buffer = BUFFER, .length = 1024), KPROF_EFAULT);
    }
    assert_ok(kprof_stop());
}

TEST(short_dump_buffer_is_filled_and_told_the_whole_length)
{
    begin_with_process();
    read_back();
    for (size_t room = 0; room <= dumped.count; room++) {
        assert_int_equal(AS_ROOT(.op = KPROF_OP_DUMP, .buffer = BUFFER, .length = room),
                         room < dumped.count ? KPROF_ESPACE : 0);
        assert_int_equal(process.request.length, dumped.count);
        assert_memory_equal(process.buffer, dumped.items, room);
        assert_int_equal(process.buffer[room], UNTOUCHED);
    }
}

/* Every byte is compared, so neither an address nor stack litter can hide in it. */
TEST(status_of_any_length_holds_only_sizes_and_totals)
{
    static const struct kprof_status expected = {
        .mode = BOTH,
        .rate_hz = 1000,
        .cpus = 1,
        .arc_tables = 1,
        .sample_slots = 1024,
        .sample_slots_used = 1,
        .arc_slots = 1024,
        .arc_slots_used = 1,
        .stack_slots = 1,
        .exact_ticks = 7,
        .calls = 3,
        .modes_run = BOTH,
        .ticking_cpus = 1,
    };

    begin_with_process();
    for (size_t room = 0; room <= sizeof expected; room++) {
        assert_ok(AS_USER(.op = KPROF_OP_STATUS, .buffer = BUFFER, .length = room));
        assert_int_equal(process.request.length, sizeof expected);
        assert_memory_equal(process.buffer, &expected, room);
        assert_int_equal(process.buffer[room], UNTOUCHED);
    }
}

TEST(a_dump_that_resets_takes_nothing_unless_it_is_sure_to_fit)
{
    begin_with_process();
    assert_int_equal(AS_USER(.op = KPROF_OP_DUMP_AND_RESET), KPROF_EPERM);
    assert_int_equal(AS_ROOT(.op = KPROF_OP_DUMP_AND_RESET, .buffer = BUFFER, .length = 1000),
                     KPROF_ESPACE);
    assert_int_equal(AS_ROOT(.op = KPROF_OP_DUMP_AND_RESET, .buffer = 8, .length = 1 << 20),
                     KPROF_EFAULT);
    assert_int_equal(status_now().calls, 3);
    assert_ok(AS_ROOT(.op = KPROF_OP_DUMP_AND_RESET, .buffer = BUFFER, .length = 1 << 20));
    assert_int_equal(read_bytes(process.buffer, process.request.length), READ_COMPLETE);
    assert_true(all_calls() == 3 && exact_ticks() == 7);
    assert_int_equal(status_now().calls + status_now().exact_ticks, 0);
}

static int ask_for_filters(uint64_t buffer, uint64_t length, struct kprof_range first)
{
    process.request = (struct kprof_request){KPROF_OP_SET_FILTERS, 0, buffer, length, {0}};
    memcpy(process.buffer, &first, sizeof first);
    return kprof_control(BASE, 1);
}

TEST(a_filter_request_takes_effect_whole_or_not_at_all)
{
    const struct kprof_range only_f = {F - 4, F + 4}, only_g = {G - 4, G + 4};
    const size_t one = sizeof only_f;

    configure_events();
    begin_with_process();
    assert_ok(kprof_start(KPROF_TRACE));
    assert_ok(ask_for_filters(BUFFER, one, only_f));
    assert_int_equal(ask_for_filters(BUFFER, one - 1, only_g), KPROF_EINVAL);
    assert_int_equal(ask_for_filters(BUFFER, one * (KPROF_FILTERS_MAX + 1), only_g), KPROF_EINVAL);
    assert_int_equal(ask_for_filters(BUFFER, one + ((uint64_t)1 << 32), only_g), KPROF_EINVAL);
    assert_int_equal(ask_for_filters(0, one, only_g), KPROF_EFAULT);
    assert_int_equal(ask_for_filters(UINT64_MAX - 1, one, only_g), KPROF_EFAULT);
    assert_int_equal(ask_for_filters(BUFFER, one, (struct kprof_range){G, F}), KPROF_ERANGE);
    assert_int_equal(AS_USER(.op = KPROF_OP_SET_FILTERS), KPROF_EPERM);
    enter(IN(H), F);
    enter(IN(H), G);
    assert_ok(AS_ROOT(.op = KPROF_OP_SET_FILTERS));
    enter(IN(H), H);
    read_trace(0);
    assert_int_equal(count_events(EVENT_ENTER), 2);
    EACH (event, traced)
        assert_true(event->kind != EVENT_ENTER || event->value != G);
}

static unsigned hooked_current_cpu(void)
{
    enter(IN(F), H);
    leave(H);
    return 0;
}

TEST(an_instrumented_current_cpu_serves_samples_but_not_timing_or_a_trace)
{
    configure_events();
    config.cpus = 2;
    config.current_cpu = hooked_current_cpu;
    begin_with_process();
    assert_int_equal(AS_ROOT(.op = KPROF_OP_START, .value = KPROF_TRACE), KPROF_EHOOKED);
    assert_int_equal(status_now().mode, BOTH);
    assert_int_equal(status_now().exact_ticks, 7);
    assert_ok(kprof_stop());
    assert_ok(kprof_reset());
    assert_int_equal(AS_ROOT(.op = KPROF_OP_START, .value = KPROF_TIMING), KPROF_EHOOKED);
}

TEST(a_status_request_during_another_control_call_is_told_busy)
{
    begin_with_process();
    assert_ok(kprof_lock());
    assert_int_equal(AS_USER(.op = KPROF_OP_STATUS, .buffer = BUFFER, .length = 8), KPROF_EBUSY);
    assert_int_equal(process.buffer[0], UNTOUCHED);
}

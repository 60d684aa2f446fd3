/* Each scene prints one dump. */
#include "fullest.h"

#define STACKS (KPROF_WITH_STACKS ? KPROF_STACKS : 0)

static struct kprof_process parent, child;

static const struct kprof_image module = {
    .name = "module",
    .text_start = MODULE_ADDRESS,
    .text_end = MODULE_ADDRESS + IMAGE_BYTES,
    .build_id = "module's",
    .build_id_bytes = 8,
    .elsewhere = MODULE_ADDRESS + IMAGE_BYTES - 4,
};

static const struct kprof_image app = {
    .name = "app",
    .text_start = USER_START + APP_BIAS,
    .text_end = USER_START + APP_BIAS + IMAGE_BYTES,
    .load_bias = APP_BIAS,
    .build_id = "an app's",
    .build_id_bytes = 8,
};

static PLAIN void begin(unsigned mode)
{
    run_on(0, 0, 0);
    CHECK(kprof_stop() == 0);
    CHECK(kprof_reset() == 0);
    CHECK(kprof_start(mode) == 0);
}

static PLAIN void load_and_call_module(int calls)
{
    CHECK(kprof_image_add(&module) == 0);
    ((void (*)(int))(MODULE_ADDRESS + THUMB_BIT))(calls);
}

static PLAIN void sample_user_and_idle(void)
{
    static const struct kprof_registers in_app = {
        .pc = USER_START + APP_BIAS + INNER_OFFSET, .sp = USER_START + 64, .fp = USER_START + 64};
    static const struct kprof_registers no_frames;
    static struct kprof_tick tick = {.process = &parent, .thread = 1, .registers = &in_app};

    tick.state = KPROF_IN_USER;
    tick.pc = in_app.pc;
    tick.ticks = 20;
    kprof_sample(&tick);

    tick.state = KPROF_IN_KERNEL;
    tick.pc = ADDRESS(late);
    tick.registers = &no_frames;
    tick.user_registers = &in_app;
    tick.ticks = 3;
    kprof_sample(&tick);

    tick.state = KPROF_IN_IDLE;
    tick.registers = tick.user_registers = 0;
    tick.ticks = 11;
    kprof_sample(&tick);
    profclock(9, 1, in_app.pc);
}

/* Left running, as in a kernel that has hung. */
static PLAIN void sampled(void)
{
    begin(KPROF_SAMPLES | STACKS | KPROF_ARCS);
    CHECK(kprof_process_exec(&parent, 7, &app) == 0);
    kprof_process_fork(&child, &parent, 8);
    run_on(1, &child, 2);
    work(5);
    kprof_process_exit(&child);
    run_on(0, &parent, 1);
    work(10);
    trapped();
    late();
    for (int call = 0; call < 6; call++)
        in_assembly();
    load_and_call_module(4);
    profclock(5, 0, MODULE_ADDRESS + 8);
    CHECK(kprof_image_remove(MODULE_ADDRESS) == 0);
    load_and_call_module(2);
    sample_user_and_idle();
    print_profile();
    CHECK(kprof_image_remove(MODULE_ADDRESS) == 0);
}

/* Every loss that samples and arcs can have. */
static PLAIN void crowded(void)
{
    static struct kprof_tick tick;

    begin(KPROF_SAMPLES | STACKS | KPROF_ARCS);
    crowd();
    for (unsigned place = 0; place < 250; place++) {
#if KPROF_WITH_STACKS
        uintfptr_t end = (uintfptr_t)stack_end;

        kprof_sample_stack(0, ADDRESS(crowd) + 4 * place, end, 0, 0, end);
#else
        profclock(1, 0, ADDRESS(crowd) + 4 * place);
#endif
        profclock(1, 0, ADDRESS(crowd) + 4 * place);
    }
    profclock(13, 0, MODULE_ADDRESS);
    tick.pc = ADDRESS(crowd);
    tick.missed = 17;
    kprof_sample(&tick);
    tick.missed = 0;
    tick.ticks = 19;
    tick.cpu = 2;
    kprof_sample(&tick);
    CHECK(kprof_stop() == 0);
    print_profile();
}

static PLAIN void timed(void)
{
    begin(KPROF_TIMING | KPROF_ARCS);
    work(10);
    trapped();
    for (int call = 0; call < 6; call++)
        in_assembly();
    load_and_call_module(4);
    CHECK(kprof_image_remove(MODULE_ADDRESS) == 0);
    CHECK(kprof_stop() == 0);
    print_profile();
}

/* Samples too, so that the dump holds both counts and a trace. */
static PLAIN void traced(void)
{
    begin(KPROF_SAMPLES | KPROF_TRACE);
    kprof_thread_name(1, "first");
    kprof_thread_name(2, "second");
    run_on(0, 0, 1);
    kprof_mark("begin", 5);
    work(3);
    trapped();
    load_and_call_module(4);
    CHECK(kprof_image_remove(MODULE_ADDRESS) == 0);
    kprof_mark("end", 40);
    run_on(0, 0, 0);
    run_on(1, 0, 2);
    work(2);
    kprof_thread_exit();
    run_on(1, 0, 0);
    CHECK(kprof_stop() == 0);
    print_profile();
}

static PLAIN void filtered(void)
{
    extern char work_start[], work_end[];
    static struct kprof_range only_work;

    only_work.start = (uintfptr_t)work_start;
    only_work.end = (uintfptr_t)work_end;
    CHECK(kprof_set_filters(&only_work, 1) == 0);
    begin(KPROF_TRACE);
    for (int call = 0; call < 8; call++)
        work(1);
    CHECK(kprof_stop() == 0);
    CHECK(kprof_set_filters(0, 0) == 0);
    print_profile();
}

static PLAIN void overflowed(void)
{
    begin(KPROF_TRACE);
    crowd();
    crowd();
    CHECK(kprof_stop() == 0);
    print_profile();
}

static PLAIN void overwritten(void)
{
    begin(KPROF_TRACE | KPROF_OVERWRITE);
    for (int call = 0; call < 3; call++)
        crowd();
    work(2);
    hang();
    print_profile();
}

PLAIN void play_scenes(void)
{
    sampled();
    crowded();
    timed();
    traced();
    filtered();
    overflowed();
    overwritten();
}

/* Modules that come and go while other code is recorded. */
#include "race.h"

#define HOOKS 8
#define LOADS 4

/*
 * Two modules take turns in the slot before that of one which stays. The start of the small one and
 * the length of the large one would together cover it.
 */
#define STAYING (MODULE + MODULE_BYTES)
static const struct kprof_image passing[2] = {
    {"small", MODULE, MODULE + MODULE_BYTES, 0, "s", 1, 0},
    {"large", MODULE + 0x10000, MODULE + 0x20000, 0, "l", 1, 0},
};
static unsigned passing_ticks[2];

static void begin_modules(unsigned mode)
{
    passing_ticks[0] = passing_ticks[1] = 0;
    config.retired_slots = 16;
    config.stack_slots = 64;
    begin(mode);
    assert_ok(kprof_image_add(passing));
    assert_ok(add_module("staying", STAYING));
}

/* `stale` lies at the top of the stack, where a sample looks for hints. */
static void record_in(uintfptr_t pc, uintfptr_t stale)
{
    uintfptr_t stack[1] = {stale};

    kprof_sample_stack(0, pc, (uintfptr_t)stack, 0, 0, (uintfptr_t)(stack + 1));
    call(TEXT + 8, pc);
}

static void swap_modules(void)
{
    for (unsigned n = 0; n < LOADS; n++) {
        const struct kprof_image *image = &passing[n % 2];

        if (choose(3) == 0) {
            record_in(image->text_start + 4, 0);
            passing_ticks[n % 2]++;
        }
        assert_ok(kprof_image_remove(image->text_start));
        if (choose(3) == 0)
            read_back();
        assert_ok(kprof_image_add(&passing[!(n % 2)]));
    }
}

static void record_staying(void)
{
    for (unsigned n = 0; n < HOOKS; n++)
        record_in(STAYING + 4, choose(2) ? passing[choose(2)].text_start + 8 : 0);
}

static uint64_t calls_into(const char *name)
{
    uint64_t sum = 0;

    EACH (arc, profile.arcs)
        sum += arc->image == image_named(name) ? arc->calls : 0;
    return sum;
}

RACE(each_module_keeps_its_own_counts_while_others_come_and_go)
{
    config.image_slots = 8;
    begin_modules(BOTH | choose(2) * KPROF_STACKS);
    RUN_TOGETHER(swap_modules, record_staying, record_staying);
    read_back();
    assert_int_equal(ticks_in(image_named("staying"), STAYING + 4), 2 * HOOKS);
    assert_int_equal(calls_into("staying"), 2 * HOOKS);
    for (unsigned n = 0; n < 2; n++) {
        assert_int_equal(ticks_in(image_named(passing[n].name), passing[n].text_start + 4),
                         passing_ticks[n]);
        assert_int_equal(calls_into(passing[n].name), passing_ticks[n]);
    }
}

static void extend_text(void)
{
    for (unsigned n = 1; n <= 3; n++)
        assert_ok(kmupetext(TEXT + TEXT_BYTES + 16 * n));
}

static void record_at_the_end(void)
{
    for (unsigned n = 0; n < HOOKS; n++)
        record_in(TEXT + TEXT_BYTES + 8 * choose(6), 0);
}

RACE(no_count_is_lost_while_the_kernel_grows)
{
    begin_modules(BOTH);
    RUN_TOGETHER(extend_text, record_at_the_end, record_at_the_end);
    read_back();
    assert_int_equal(all_ticks(), 2 * HOOKS);
    assert_int_equal(all_calls() + counted(KPROF_CALLS_OUTSIDE), 2 * HOOKS);
}

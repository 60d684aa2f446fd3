/* The tree of stacks, and the slots of the processes and programs that it names. */
#include "race.h"

#define SAMPLES 6
#define PROGRAM ((uintfptr_t)0x400000)
#define LIBRARY ((uintfptr_t)0x800000)

static struct kprof_process processes[3];
static unsigned sampled[2][2];

static void begin_stacks(unsigned slots)
{
    memset(processes, 0, sizeof processes);
    memset(sampled, 0, sizeof sampled);
    config.stack_slots = slots;
    config.process_slots = config.program_slots = 16;
    begin(KPROF_SAMPLES | KPROF_STACKS);
}

static uintfptr_t caller(unsigned which)
{
    return TEXT + 0x100 + 16 * which;
}

static void sample_kernel(void)
{
    for (unsigned n = 0; n < SAMPLES; n++) {
        unsigned outer = choose(2), inner = choose(2);
        uintfptr_t stack[6] = {[4] = 0, caller(outer) + 1};

        ADD(&sampled[outer][inner], 1);
        HOOK(kprof_sample_stack(0, TEXT + inner, (uintfptr_t)stack, (uintfptr_t)&stack[4], 0,
                                (uintfptr_t)(stack + 6)));
    }
}

static uint64_t ticks_of_stack(unsigned outer, unsigned inner)
{
    uint64_t sum = 0;

    EACH (sample, profile.samples)
        if (sample->frame && sample->address == TEXT + inner &&
            frame_at(&profile, frame_at(&profile, sample->frame)->parent)->address == caller(outer))
            sum += sample->amount;
    return sum;
}

static void dump_often(void)
{
    for (unsigned n = 0; n < 3; n++) {
        uint64_t least = hooks_ended(), ticks = status_now().stack_ticks;

        read_back();
        assert_in_range(all_ticks(), least, hooks_begun());
        assert_true(ticks <= all_ticks());
    }
}

RACE(threads_that_grow_one_tree_count_each_stack_exactly)
{
    begin_stacks(64);
    RUN_TOGETHER(dump_often, sample_kernel, sample_kernel, sample_kernel);
    read_back();
    for (unsigned stack = 0; stack < 4; stack++)
        assert_int_equal(ticks_of_stack(stack / 2, stack % 2), sampled[stack / 2][stack % 2]);
}

static void take_often(void)
{
    for (unsigned n = 0; n < 2; n++) {
        take_back();
        for (unsigned stack = 0; stack < 4; stack++)
            ADD(&sampled[stack / 2][stack % 2], 0 - (unsigned)ticks_of_stack(stack / 2, stack % 2));
    }
}

RACE(dumps_that_reset_have_each_sample_once_under_its_own_stack)
{
    begin_stacks(64);
    RUN_TOGETHER(take_often, sample_kernel, sample_kernel);
    take_often();
    assert_int_equal(sampled[0][0] | sampled[0][1] | sampled[1][0] | sampled[1][1], 0);
}

RACE(a_sample_that_finds_the_tree_full_is_kept_without_its_stack)
{
    uint64_t with_stacks;

    begin_stacks(8);
    RUN_TOGETHER(sample_kernel, sample_kernel, sample_kernel);
    with_stacks = status_now().stack_ticks;
    read_back();
    assert_int_equal(ticks_at(TEXT), sampled[0][0] + sampled[1][0]);
    assert_int_equal(ticks_at(TEXT + 1), sampled[0][1] + sampled[1][1]);
    assert_int_equal(with_stacks + counted(KPROF_STACKS_DROPPED), 3 * SAMPLES);
}

/* Two libraries that take turns in one map. No field of one fits the other. */
static const struct kprof_image libraries[2] = {
    {"first", LIBRARY, LIBRARY + 0x1000, LIBRARY, "11111111", 8, 0},
    {"the second", LIBRARY + 0x800, LIBRARY + 0x4000, LIBRARY + 0x800, "2222", 4, 0},
};
static const struct kprof_image programs[2] = {
    {"parent", PROGRAM, PROGRAM + 0x1000, 0, NULL, 0, 0},
    {"another", PROGRAM, PROGRAM + 0x2000, 0, NULL, 0, 0},
};

static void sample_user(struct kprof_process *process, uintfptr_t pc)
{
    const struct kprof_registers registers = {0};
    const struct kprof_tick tick = {
        .pc = pc, .state = KPROF_IN_USER, .process = process, .registers = &registers};

    HOOK(kprof_sample(&tick));
}

static void sample_library(void)
{
    for (unsigned n = 0; n < SAMPLES; n++)
        sample_user(processes, LIBRARY + 0x900);
}

static void swap_libraries(void)
{
    for (unsigned n = 0; n < 4; n++) {
        assert_ok(kprof_process_unmap(processes, libraries[n % 2].text_start));
        assert_ok(kprof_process_map(processes, &libraries[!(n % 2)]));
    }
}

static void assert_libraries_are_whole(void)
{
    EACH (sample, profile.samples) {
        const struct image *image;
        const struct kprof_image *library;

        if (sample->image == NO_IMAGE) {
            assert_int_equal(sample->address, LIBRARY + 0x900);
            continue;
        }
        image = &profile.images.items[sample->image];
        library = &libraries[image->name[0] == 't'];
        assert_string_equal(image->name, library->name);
        assert_int_equal(image->bytes, library->text_end - library->text_start);
        assert_int_equal(image->build_id_bytes, library->build_id_bytes);
        assert_memory_equal(image->build_id, library->build_id, library->build_id_bytes);
        assert_int_equal(sample->address, LIBRARY + 0x900 - library->load_bias);
    }
}

static void begin_with_library(void)
{
    begin_stacks(64);
    assert_ok(kprof_process_exec(processes, 1, programs));
    assert_ok(kprof_process_map(processes, libraries));
}

RACE(a_library_that_is_unmapped_during_a_sample_is_whole_or_absent)
{
    begin_with_library();
    RUN_TOGETHER(swap_libraries, sample_library, sample_library, dump_often);
    read_back();
    assert_int_equal(all_ticks(), 2 * SAMPLES);
    assert_libraries_are_whole();
}

static void sample_once(void)
{
    sample_user(processes, LIBRARY + 0x900);
}

static void swap_once(void)
{
    assert_ok(kprof_process_unmap(processes, LIBRARY));
    assert_ok(kprof_process_map(processes, &libraries[1]));
}

static void assert_next_sample_is_in_the_second(void)
{
    sample_once();
    read_back();
    assert_int_equal(all_ticks(), 2);
    assert_in_range(ticks_in(image_named("the second"), 0x100), 1, 2);
    assert_libraries_are_whole();
}

TEST(a_late_sample_leaves_the_next_library_no_slot_of_the_last)
{
    interrupt_each_step(begin_with_library, sample_once, swap_once,
                        assert_next_sample_is_in_the_second);
}

static void fork_and_sample(void)
{
    for (unsigned child = 1; child < 3; child++) {
        kprof_process_fork(&processes[child], processes, 1 + child);
        sample_user(&processes[child], LIBRARY + 0x900);
    }
}

RACE(a_child_inherits_a_whole_library_or_none)
{
    begin_with_library();
    RUN_TOGETHER(swap_libraries, fork_and_sample, sample_library);
    read_back();
    assert_int_equal(all_ticks(), SAMPLES + 2);
    assert_libraries_are_whole();
}

static void exec_often(void)
{
    for (unsigned n = 1; n <= 4; n++)
        assert_ok(kprof_process_exec(processes, 10 + n % 2, &programs[n % 2]));
}

static void sample_program(void)
{
    for (unsigned n = 0; n < SAMPLES; n++)
        sample_user(processes, PROGRAM);
}

RACE(a_sample_during_an_exec_names_one_program_or_none)
{
    begin_stacks(64);
    assert_ok(kprof_process_exec(processes, 10, programs));
    RUN_TOGETHER(exec_often, sample_program, sample_program);
    read_back();
    assert_int_equal(all_ticks(), 2 * SAMPLES);
    EACH (process, profile.processes)
        assert_string_equal(process->name, programs[process->id - 10].name);
}

/* The odd threads' processes exit, and the even ones' live on. */
static void live(void)
{
    struct kprof_process *process = &processes[this_thread];

    assert_ok(kprof_process_exec(process, this_thread, &programs[this_thread % 2]));
    for (unsigned n = 0; n < 3; n++)
        sample_user(process, PROGRAM + this_thread);
    if (this_thread % 2)
        kprof_process_exit(process);
}

static void reset_and_dump(void)
{
    for (unsigned n = 0; n < 3; n++) {
        uint64_t before = hooks_ended();

        assert_ok(kprof_reset());
        give_way();
        read_back();
        assert_true(all_ticks() <= hooks_begun() - before);
    }
}

RACE(a_reset_gives_no_process_the_samples_or_the_ending_of_another)
{
    maybe_quiesce();
    begin_stacks(32);
    RUN_TOGETHER(live, live, live, reset_and_dump);
    read_back();
    EACH (sample, profile.samples) {
        const struct process *process = &profile.processes.items[sample->process];

        assert_in_range(sample->process, 0, profile.processes.count - 1);
        assert_int_equal(sample->address, PROGRAM + process->id);
        assert_string_equal(process->name, programs[process->id % 2].name);
        assert_string_equal(profile.images.items[sample->image].name, process->name);
        assert_int_equal((process->flags & KPROF_PROCESS_EXITED) != 0, process->id % 2);
    }
}

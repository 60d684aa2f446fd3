/* The stack walk and the processes behind it. Under ASan, any read beyond the stack is fatal. */
#include <stdlib.h>

#include "fixture.h"

#define STACK_WORDS 64
#define PROGRAM ((uintfptr_t)0x400000)

static void begin_stacks(unsigned process_slots)
{
    config.stack_slots = 4096;
    config.process_slots = process_slots;
    config.program_slots = 0;
    config.quiesce = always_quiet;
    begin(KPROF_SAMPLES | KPROF_STACKS);
}

static void tick_in(struct kprof_process *process, uintfptr_t pc)
{
    struct kprof_registers registers = {0};

    kprof_sample(&(struct kprof_tick){
        .pc = pc, .state = KPROF_IN_USER, .process = process, .registers = &registers});
}

static struct kprof_image image_called(const char *name, uintfptr_t start)
{
    return (struct kprof_image){
        .name = name, .text_start = start, .text_end = start + 0x1000, .load_bias = start};
}

TEST(stacks_need_samples_and_take_the_room_that_is_left)
{
    config.stack_slots = 0;
    begin(KPROF_SAMPLES | KPROF_STACKS);
    assert_int_equal(status_now().stack_slots, 4096); /* of 32 bytes, in 256 KiB */
    assert_int_equal(kprof_start(KPROF_STACKS), KPROF_EINVAL);
}

/* Two functions deep, below a caller that had that frame pointer. */
static unsigned outermost_frame(uintfptr_t caller, uintfptr_t fp)
{
    uintfptr_t stack[8] = {[4] = (uintfptr_t)&stack[6], TEXT + 0x400, fp, caller};
    uint32_t number;

    assert_ok(kprof_reset());
    kprof_sample_stack(0, TEXT, (uintfptr_t)stack, (uintfptr_t)&stack[4], 0,
                       (uintfptr_t)(stack + 8));
    read_back();
    for (number = profile.samples.items->frame; frame_at(&profile, number)->parent;)
        number = frame_at(&profile, number)->parent;
    return frame_at(&profile, number)->kind;
}

TEST(a_stack_that_reaches_an_entry_stub_is_whole)
{
    config.bintr = TEXT + 0x100;
    config.eintr = TEXT + 0x200;
    begin_stacks(0);
    assert_int_equal(outermost_frame(TEXT + 0x180, PROGRAM), KPROF_FRAME_RETURN);
    assert_int_equal(outermost_frame(TEXT + 0x280, PROGRAM), KPROF_FRAME_CUT);
}

TEST(a_stack_does_not_go_on_into_what_a_stub_interrupted)
{
    uintfptr_t stack[8] = {[4] = (uintfptr_t)&stack[6], TEXT + 0x180, 0, TEXT + 0x400};

    config.bintr = TEXT + 0x100;
    config.eintr = TEXT + 0x200;
    begin_stacks(0);
    for (uintfptr_t pc = TEXT; pc <= TEXT + 0x110; pc += 0x110)
        kprof_sample_stack(0, pc, (uintfptr_t)stack, (uintfptr_t)&stack[4], 0,
                           (uintfptr_t)(stack + 8));
    read_back();
    assert_int_equal(ticks_at(TEXT) + ticks_at(TEXT + 0x110), 2);
    EACH (frame, profile.frames)
        assert_int_not_equal(frame->address, TEXT + 0x3ff);
}

TEST(a_caller_outside_the_text_ends_a_stack_only_with_a_null_frame_pointer)
{
    begin_stacks(0);
    assert_int_equal(outermost_frame(0x7000, 0), KPROF_FRAME_RETURN);
    assert_int_equal(outermost_frame(0x7000, PROGRAM), KPROF_FRAME_CUT);
}

TEST(user_mode_without_processes_is_plain_user_time)
{
    kprof_sample_stack(1, PROGRAM, 0, 0, 0, 0);
    begin_stacks(0);
    kprof_sample_stack(1, PROGRAM, 0, 0, 0, 0);
    read_back();
    assert_int_equal(counted(KPROF_TICKS_USER), 1);
    assert_int_equal(profile.samples.count, 0);
}

TEST(equal_stacks_are_counted_and_common_frames_shared)
{
    uintfptr_t stack[8] = {[4] = (uintfptr_t)&stack[6], TEXT + 0x200, 0, TEXT + 0x100};
    struct kprof_registers registers = {.sp = (uintfptr_t)stack,
                                        .fp = (uintfptr_t)&stack[4],
                                        .stack_start = (uintfptr_t)stack,
                                        .stack_end = (uintfptr_t)(stack + 8)};

    begin_stacks(0);
    for (unsigned round = 0; round < 300; round++)
        kprof_sample(&(struct kprof_tick){.pc = TEXT + round % 3, .registers = &registers});
    assert_int_equal(status_now().stack_slots_used, 1 + 2 + 2 * 3);
    read_back();
    assert_int_equal(ticks_at(TEXT + 2), 100);
    assert_int_equal(
        frame_at(&profile, frame_at(&profile, profile.samples.items->frame)->parent)->address,
        TEXT + 0x1ff);
}

TEST(random_stacks_neither_fault_nor_loop_nor_lose_a_tick)
{
    uintfptr_t *stack = calloc(STACK_WORDS, sizeof *stack), start = (uintfptr_t)stack;
    uint64_t seed = 9;

    begin_stacks(0);
    for (unsigned round = 0; round < 5000; round++) {
        struct kprof_registers registers = {.stack_start = start,
                                            .stack_end = (uintfptr_t)(stack + STACK_WORDS)};

        for (unsigned word = 0; word < STACK_WORDS; word++)
            stack[word] = word % 2 ? TEXT + random_below(&seed, 4)
                                   : start - 32 + 4 * random_below(&seed, 2 * STACK_WORDS + 16);
        registers.fp = stack[0];
        registers.sp = stack[2];
        kprof_sample(&(struct kprof_tick){.pc = TEXT, .registers = &registers});
    }
    free(stack);
    read_back();
    assert_int_equal(ticks_at(TEXT), 5000);
}

TEST(a_library_mapped_where_another_was_is_not_billed_for_it)
{
    struct kprof_image first = image_called("first", PROGRAM),
                       second = image_called("second", PROGRAM);
    struct kprof_process process = {0};

    begin_stacks(0);
    assert_ok(kprof_process_map(&process, &first));
    assert_int_equal(kprof_process_map(&process, &second), KPROF_EOVERLAP);
    tick_in(&process, PROGRAM + 8);
    assert_ok(kprof_process_unmap(&process, PROGRAM));
    assert_int_equal(kprof_process_unmap(&process, PROGRAM), KPROF_ENOIMAGE);
    tick_in(&process, PROGRAM + 8);
    assert_ok(kprof_process_map(&process, &second));
    tick_in(&process, PROGRAM + 8);
    tick_in(&process, PROGRAM + 8);
    read_back();
    assert_int_equal(ticks_in(image_named("first"), 8), 1);
    assert_int_equal(ticks_in(NO_IMAGE, PROGRAM + 8), 1);
    assert_int_equal(ticks_in(image_named("second"), 8), 2);
}

TEST(surplus_processes_take_no_room_until_a_reset_frees_some)
{
    struct kprof_image program = image_called("program", PROGRAM);
    struct kprof_process parent = {0}, child;

    begin_stacks(4);
    assert_ok(kprof_process_exec(&parent, 1, &program));
    for (unsigned id = 2; id < 1000; id++) {
        kprof_process_fork(&child, &parent, id);
        tick_in(&child, PROGRAM);
    }
    assert_int_equal(status_now().stack_slots_used, 1 + 2 * (4 + 1));
    assert_int_equal(status_now().counters[KPROF_TICKS_USER], 998);
    assert_ok(kprof_reset());
    tick_in(&child, PROGRAM);
    kprof_process_exit(&child);
    read_back();
    assert_int_equal(profile.processes.count, 1);
    assert_int_equal(profile.processes.items->id, 999);
    assert_int_equal(profile.processes.items->parent_id, 1);
    assert_int_equal(profile.processes.items->flags, KPROF_PROCESS_EXITED);
}

static uintfptr_t lowest_peek, highest_peek;

/* Every word leads to the next frame, so a walk goes on until it is stopped. */
static int peek_anywhere(uintfptr_t address, uintfptr_t *word)
{
    lowest_peek = address < lowest_peek ? address : lowest_peek;
    highest_peek = address > highest_peek ? address : highest_peek;
    *word = address + 2 * sizeof address;
    return 0;
}

TEST(peek_user_is_given_only_words_of_user_space)
{
    const uintfptr_t word = sizeof(uintfptr_t), end = PROGRAM + 0x1000;
    const uintfptr_t pointers[] = {PROGRAM - word, PROGRAM, end - 9 * word, end, TEXT, 0 - word};

    config.user_start = PROGRAM;
    config.user_end = end + 1;
    config.peek_user = peek_anywhere;
    begin_stacks(0);
    lowest_peek = UINTPTR_MAX;
    highest_peek = 0;
    for (size_t index = 0; index < sizeof pointers / sizeof *pointers; index++) {
        struct kprof_registers registers = {.sp = pointers[index], .fp = pointers[index]};

        kprof_sample(
            &(struct kprof_tick){.pc = PROGRAM, .state = KPROF_IN_USER, .registers = &registers});
    }
    assert_int_equal(lowest_peek, PROGRAM);
    assert_int_equal(highest_peek, end - word);
    assert_int_equal(status_now().counters[KPROF_TICKS_USER], 6);
}

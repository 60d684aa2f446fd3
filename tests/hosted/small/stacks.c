/* Small stacks, of this program's own calls. `kprof unwind` has filled its table. */
#include <pthread.h>

#include "../fixture.h"

#define KEPT static __attribute__((noinline))
#define THREADS 4

extern char __executable_start[], etext[];
static __thread unsigned running;
static __thread uintfptr_t stack_end;

static unsigned current_thread(void)
{
    return running;
}

static void begin_small(kprof_size arena_bytes)
{
    config = (struct kprof_config){.arena = config.arena,
                                   .arena_bytes = arena_bytes,
                                   .text_start = (uintfptr_t)__executable_start,
                                   .text_end = (uintfptr_t)etext,
                                   .current_thread = current_thread,
                                   .quiesce = always_quiet};
    begin(KPROF_SAMPLES | KPROF_STACKS);
}

/* Samples itself, below that many more of itself. */
KEPT void descend(unsigned depth)
{
    uintfptr_t pc, sp, fp;

    if (depth) {
        descend(depth - 1);
    } else {
        __asm__ volatile("lea (%%rip), %0; mov %%rsp, %1; mov %%rbp, %2"
                         : "=r"(pc), "=r"(sp), "=r"(fp));
        kprof_sample_stack(0, pc, sp, fp, 0, stack_end);
    }
    __asm__ volatile("");
}

/* The stack's stated end lies in this function's frame. */
KEPT void sample_at(unsigned depth)
{
    volatile uintfptr_t last = 0;

    stack_end = (uintfptr_t)&last;
    descend(depth);
    __asm__ volatile("");
}

static unsigned depth_of(const struct sample *sample, const struct frame **root)
{
    unsigned depth = 0;

    for (uint32_t number = sample->frame; number; number = (*root)->parent)
        depth += (*root = frame_at(&profile, number))->address == (uintfptr_t)descend;
    return depth;
}

static uint64_t ticks_at_depth(unsigned depth, unsigned thread, enum kprof_cut reason)
{
    uint64_t ticks = 0;

    EACH (sample, profile.samples) {
        const struct frame *root;

        if (sample->frame && depth_of(sample, &root) == depth + 1 && sample->thread == thread &&
            root->kind == KPROF_FRAME_CUT && root->address == reason)
            ticks += sample->amount;
    }
    return ticks;
}

TEST(every_depth_is_one_node_whatever_the_window)
{
    begin_small(16384);
    for (unsigned depth = 0; depth < 70; depth++)
        for (unsigned count = 0; count <= depth % 3; count++)
            sample_at(depth);
    read_back();
    for (unsigned depth = 0; depth < KPROF_STACK_DEPTH - 1; depth++)
        assert_int_equal(ticks_at_depth(depth, 0, KPROF_CUT_RULE_BAD_FRAME), depth % 3 + 1);
    assert_int_equal(ticks_at_depth(KPROF_STACK_DEPTH - 1, 0, KPROF_CUT_TOO_DEEP), 13);
    /* The thread, two cuts, sample_at, and the two chains. */
    assert_int_equal(status_now().stack_slots_used, 4 + 2 * KPROF_STACK_DEPTH - 1);
    assert_int_equal(status_now().stack_ticks, 139);
    assert_int_equal(status_now().cut_ticks, 139);
}

TEST(a_full_tree_keeps_every_sample_and_a_reset_frees_it)
{
    begin_small(2048);
    for (running = 1; running <= 50; running++)
        sample_at(3);
    read_back();
    assert_in_range(counted(KPROF_STACKS_DROPPED), 1, 49);
    assert_int_equal(status_now().stack_ticks + counted(KPROF_STACKS_DROPPED), 50);
    assert_int_equal(exact_ticks() + coarse_ticks(), 50);
    assert_ok(kprof_reset());
    sample_at(3);
    read_back();
    assert_int_equal(ticks_at_depth(3, running, KPROF_CUT_RULE_BAD_FRAME), 1);
    assert_int_equal(status_now().stack_slots_used, 7);
}

TEST(code_outside_the_kernel_is_counted_without_a_stack)
{
    begin_small(8192);
    kprof_sample_stack(0, TEXT, 0, 0, 0, 0);
    read_back();
    assert_int_equal(counted(KPROF_TICKS_OUTSIDE), 1);
    assert_int_equal(counted(KPROF_STACKS_DROPPED) + status_now().stack_slots_used, 0);
}

static void *sample_every_depth(void *barrier)
{
    for (running = 1; running <= 200; running++) {
        pthread_barrier_wait(barrier);
        for (unsigned depth = 0; depth < 15; depth++)
            sample_at(depth);
    }
    return NULL;
}

TEST(threads_that_add_the_same_nodes_at_once_lose_nothing)
{
    pthread_t threads[THREADS];
    pthread_barrier_t barrier;

    begin_small(180000);
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (int index = 0; index < THREADS; index++)
        pthread_create(&threads[index], NULL, sample_every_depth, &barrier);
    for (int index = 0; index < THREADS; index++)
        pthread_join(threads[index], NULL);
    read_back();
    for (unsigned thread = 1; thread <= 200; thread += 13)
        for (unsigned depth = 0; depth < 15; depth++)
            assert_int_equal(ticks_at_depth(depth, thread, KPROF_CUT_RULE_BAD_FRAME), THREADS);
    assert_int_equal(status_now().stack_ticks, THREADS * 200 * 15);
}

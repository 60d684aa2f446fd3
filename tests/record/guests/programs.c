/* -DPROGRAM=NAME picks one. Each ends by calling `done`. */
#include "guest.h"

#define STACK_WORDS 1024
#define FRAME_WORDS_MAX 40

static unsigned long stacks[3][STACK_WORDS] __attribute__((aligned(16)));
static volatile unsigned long sink;

APART void done(void)
{
    for (;;)
        halt();
}

APART void begin(void)
{
    sink = 0;
}

APART static void work(unsigned long rounds)
{
    spin(rounds);
}

APART static void small(void)
{
    work(10);
}

APART static void large(void)
{
    work(100);
}

APART static void recurse(unsigned depth)
{
    if (depth)
        recurse(depth - 1);
    else
        spin(7);
}

static void (*volatile const table[])(void) = {small, large};

APART void calls(void)
{
    small();
    begin();
    for (unsigned round = 0; round < 30; round++)
        table[round % 3 == 0]();
    recurse(3);
}

APART void too_deep(void)
{
    recurse(1100);
    small();
}

APART static void branch(unsigned depth)
{
    if (depth) {
        branch(depth - 1);
        branch(depth - 1);
    }
    sink++;
}

APART void too_many(void)
{
    small();
    branch(19);
    small();
}

#ifdef __powerpc__
int ping(unsigned rounds); /* in assembly: Clang makes no tail calls here */
#else
__attribute__((noinline)) static int pong(unsigned rounds);

__attribute__((noinline)) static int ping(unsigned rounds)
{
    if (!rounds)
        return 0;
    spin(1);
    __attribute__((musttail)) return pong(rounds);
}

__attribute__((noinline)) static int pong(unsigned rounds)
{
    spin(2);
    __attribute__((musttail)) return ping(rounds - 1);
}
#endif

APART void tail_calls(void)
{
    sink = ping(5000);
    small();
}

static unsigned long prompt[FRAME_WORDS_MAX];

APART static void fail(void)
{
    spin(5);
    leap(prompt);
}

APART static void attempt(void)
{
    fail();
}

APART void jumps(void)
{
    for (volatile unsigned round = 0; round < 2000; round++) {
        if (!mark(prompt))
            attempt();
        small();
    }
}

static void *saved[3];
static volatile unsigned current, finished;

APART static void yield(void)
{
    unsigned from = current;

    current = (from + 1) % 3;
    switch_stacks(&saved[from], saved[current]);
    spin(1);
}

APART static void first(void)
{
    for (;;) {
        yield();
        small();
    }
}

APART static void second(void)
{
    for (;;) {
        yield();
        large();
    }
}

APART void threads(void)
{
    saved[1] = new_stack(stacks[1] + STACK_WORDS, first);
    saved[2] = new_stack(stacks[2] + STACK_WORDS, second);
    for (unsigned round = 0; round < 101; round++)
        yield();
}

APART static void finish(void)
{
    for (__atomic_fetch_add(&finished, 1, __ATOMIC_SEQ_CST);;)
        continue;
}

APART static void alpha(void)
{
    for (unsigned round = 0; round < 300; round++)
        work(3000);
    finish();
}

APART static void beta(void)
{
    for (unsigned round = 0; round < 500; round++)
        work(3000);
    finish();
}

APART void *on_tick(void *frame)
{
#ifdef COPIES_FRAMES
    static unsigned long own[FRAME_WORDS_MAX];
    volatile unsigned long *words = frame, *from;

    saved[0] = own;
    from = saved[current];
    current = (current + 1) % 3;
    for (unsigned word = 0; word < frame_words; word++) {
        from[word] = words[word];
        words[word] = ((unsigned long *)saved[current])[word];
    }
    return frame;
#else
    saved[current] = frame;
    current = (current + 1) % 3;
    return saved[current];
#endif
}

APART void preemption(void)
{
    saved[1] = new_frame(stacks[1] + STACK_WORDS, alpha);
    saved[2] = new_frame(stacks[2] + STACK_WORDS, beta);
#ifdef COPIES_FRAMES
    static unsigned long kept[3][FRAME_WORDS_MAX];

    for (unsigned word = 0; word < 2 * frame_words; word++)
        kept[1 + word % 2][word / 2] = ((volatile unsigned long *)saved[1 + word % 2])[word / 2];
    saved[1] = kept[1];
    saved[2] = kept[2];
#endif
    start_ticks();
    while (finished < 2)
        continue;
}

APART void traps(void)
{
    for (unsigned round = 0; round < 40; round++) {
        trap();
        fault();
        small();
    }
}

APART void pages(void)
{
    for (unsigned round = 0; round < 40; round++)
        straddle();
}

APART void crash(void)
{
    small();
    lock_up();
}

static void all_cpus(unsigned long cpu)
{
    if (cpu == 0)
        start_cpus();
    for (unsigned round = 0; round < 20000 * (cpu + 1); round++)
        small();
    __atomic_fetch_add(&finished, 1, __ATOMIC_SEQ_CST);
    while (cpu || finished < 3)
        continue;
}

APART void guest_main(unsigned long cpu)
{
    if (SEVERAL_CPUS)
        all_cpus(cpu);
    else
        PROGRAM();
    done();
}

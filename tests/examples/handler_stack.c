/*
 * Cortex-M: runs on the process stack, so that only samples use the main one, and prints how much
 * of that they took. Its stacks are deep, and then full of junk. At the end it prints the arena.
 */
#include "../../qemu/examples/example.h"

#define KEPT static __attribute__((noinline))
#define NVIC_DISABLE (*(volatile unsigned *)0xe000e180)
#define MAIN_WORDS 256
#define PAINT 0xa5a5a5a5

extern const kprof_u32 *const kprof_core; /* the arena comes first, and its size fourth in that */

static uintfptr_t main_stack[MAIN_WORDS] __attribute__((aligned(8)));
static volatile long sink;

KEPT void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    for (int round = depth ? 0 : 300000; round > 0; round--)
        sink = round;
    sink = depth;
}

KEPT void spin(void)
{
    for (int round = 0; round < 3000; round++)
        sink = round;
}

/* Only r7 leads out of this frame, and all that it has saved is overwritten for a while. */
KEPT void spoil(uintfptr_t junk)
{
    volatile uintfptr_t *words = __builtin_alloca((junk & 8) + 8);
    static uintfptr_t kept[12];

    for (int word = 0; word < 12; word++) {
        kept[word] = words[word]; /* NOLINT(clang-analyzer-*): it reads the frame on purpose */
        words[word] = junk;
    }
    spin();
    for (int word = 0; word < 12; word++)
        words[word] = kept[word];
}

KEPT void put_words(const char *name, const kprof_u32 *words, unsigned count)
{
    while (*name)
        board_put(*name++);
    for (unsigned digit = 0; digit < 8 * count; digit++)
        board_put("0123456789abcdef"[words[digit / 8] >> (digit % 8 ^ 1) * 4 & 15]);
    board_put('\n');
}

KEPT void leave_main_stack(void)
{
    __asm__ volatile(".syntax unified; mov r0, sp; msr psp, r0; mrs r0, control; adds r0, #2\n"
                     "msr control, r0; isb; msr msp, %0"
                     :
                     : "r"(main_stack + MAIN_WORDS)
                     : "r0", "cc", "memory");
}

void workload(void)
{
    static const uintfptr_t junk[] = {0xffffffff,
                                      0xfffffffd,
                                      0xe0000000,
                                      0x60000001,
                                      3,
                                      (uintfptr_t)descend + 8,
                                      (uintfptr_t)spoil + 40};
    kprof_u32 used = sizeof main_stack;

    NVIC_DISABLE = ~0u;
    for (int word = 0; word < MAIN_WORDS; word++)
        main_stack[word] = PAINT;
    leave_main_stack();
    for (int depth = 10; depth < 100; depth += 20)
        descend(depth);
    for (int round = 0; round < 700; round++)
        spoil(junk[round % 7]);
    kprof_stop();
    for (const uintfptr_t *word = main_stack; *word == PAINT; word++)
        used -= 4;
    put_words("used ", &used, 1);
    put_words("arena ", kprof_core, kprof_core[3] / 4);
}

/* One arc, which the workload and the timer's handler both take. */
#include "../../qemu/examples/example.h"

#define KEPT static __attribute__((noinline))

void on_sample(void);

static volatile unsigned is_counting, interrupts;

KEPT void leaf(void)
{
    __asm__ volatile("");
}

KEPT void call_leaf(void)
{
    leaf();
}

KPROF_UNTRACED void on_sample(void)
{
    if (is_counting) {
        call_leaf();
        interrupts++;
    }
}

void workload(void)
{
    is_counting = 1;
    for (long round = 0; round < 1000000; round++) {
        call_leaf();
        /* With rounds of one length, a coarse timer would meet only some of their instructions. */
        if (interrupts & 1)
            __asm__ volatile("nop");
    }
    is_counting = 0;
    for (const char *text = "interrupts: "; *text; text++)
        board_put(*text);
    for (int bit = 31; bit >= 0; bit--)
        board_put('0' + (int)(interrupts >> bit & 1));
    board_put('\n');
}

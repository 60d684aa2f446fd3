/* The code that is profiled. */
#include "fullest.h"

#define FIVE(what) what, what, what, what, what

static KEPT void leaf(void)
{
    __asm__ volatile("");
}

static inline KPROF_UNTRACED __attribute__((always_inline)) void folded_in(void)
{
    SPEND(3);
    for (int call = 0; call < 3; call++)
        leaf();
}

static KEPT void seventy(void)
{
    SPEND(7);
    for (int call = 0; call < 7; call++)
        leaf();
}

static KEPT void thirty(void)
{
    folded_in();
}

KEPT void work(int rounds)
{
    while (rounds--) {
        seventy();
        thirty();
    }
}

KEPT void handler(void)
{
    SPEND(1);
    __asm__ volatile("nop");
}

/* Three system calls, two traps and an interrupt. */
KEPT void trapped(void)
{
    uintfptr_t fp = (uintfptr_t)__builtin_frame_address(0);

    for (int count = 0; count < 6; count++)
        take_trap(count < 3 ? KPROF_SYSCALL : count < 5 ? KPROF_TRAP : KPROF_INTERRUPT, 14, fp);
}

/* 250 call sites: more than a table has slots. */
KEPT void crowd(void)
{
    FIVE(FIVE(FIVE((leaf(), leaf()))));
}

/* A panic, with this call open. */
KEPT void hang(void)
{
    leaf();
    kprof_freeze();
    leaf();
}

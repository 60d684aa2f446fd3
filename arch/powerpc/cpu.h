/* What the core knows of powerpc. arch/arch.h explains each name. */
#define KPROF_MACHINE 20 /* EM_PPC */
#define KPROF_HAS_ASM_HOOKS KPROF_WITH_MCOUNT

#ifdef __clang__
#define KPROF_HOOK_CALLS_C 1
#elif defined(__OPTIMIZE_SIZE__)
/* At -Os, GCC restores registers through libgcc. */
#pragma GCC optimize("O2")
#endif

/*
 * The frame pointer is r1, and a function saves its return address in its caller's frame. The
 * hints are lr, ctr, and the link words of the top frame and of the next, which may be stale.
 */
#define KPROF_FRAME_RECORD 0
#define KPROF_RETURN_IN_NEXT_FRAME 1
#define KPROF_LINK_REGISTERS 2

/* It reads again if the high half changes meanwhile. */
#define KPROF_ARCH_READ_CYCLES()                                                \
    __extension__({                                                             \
        kprof_u32 low, high, again;                                             \
        __asm__ volatile("1: mftbu %1; mftb %0; mftbu %2; cmpw %1, %2; bne- 1b" \
                         : "=r"(low), "=r"(high), "=r"(again)                   \
                         :                                                      \
                         : "cr0", "memory");                                    \
        (kprof_u64) high << 32 | low;                                           \
    })

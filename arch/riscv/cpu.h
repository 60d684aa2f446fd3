/* What the core knows of RISC-V, with 32 or 64 bits. arch/arch.h explains each name. */
#include "pmu.h"

#define KPROF_MACHINE 243 /* EM_RISCV */

/*
 * s0 points just above the saved s0 and the return address. A leaf from GCC saves s0 alone, in the
 * place of the latter. The hint is ra.
 */
#define KPROF_FRAME_RECORD (-2)
#define KPROF_LEAF_SAVES_NO_RETURN 1
#define KPROF_LINK_REGISTERS 1

#define KPROF_ARCH_HERE(pc, sp, fp, link)                           \
    __asm__ volatile("mv %2, s0; mv %3, ra; auipc %0, 0; mv %1, sp" \
                     : "=r"(pc), "=r"(sp), "=r"(fp), "=r"(link))

#if __SIZEOF_POINTER__ == 8
#define KPROF_ARCH_LOAD_SLOT(to) "ld " to ", " KPROF_STRING(KPROF_CPU_SLOT)
#else
#define KPROF_ARCH_LOAD_SLOT(to) "lw " to ", " KPROF_STRING(KPROF_CPU_SLOT)
#endif

/* Which counters a kernel may read depends on its mode and its firmware, so there is no default. */
#ifdef KPROF_COUNTER
#define KPROF_RISCV_READ(suffix)                                        \
    __extension__({                                                     \
        uintfptr_t kprof_word;                                          \
        __asm__ volatile("csrr %0, " KPROF_STRING(KPROF_COUNTER) suffix \
                         : "=r"(kprof_word)                             \
                         :                                              \
                         : "memory");                                   \
        kprof_word;                                                     \
    })
#if __SIZEOF_POINTER__ == 8
#define KPROF_ARCH_READ_CYCLES() ((kprof_u64)KPROF_RISCV_READ(""))
#else
/* It reads again if the high half changes meanwhile. */
#define KPROF_ARCH_READ_CYCLES()                       \
    __extension__({                                    \
        kprof_u32 kprof_low, kprof_high;               \
        do {                                           \
            kprof_high = KPROF_RISCV_READ("h");        \
            kprof_low = KPROF_RISCV_READ("");          \
        } while (kprof_high != KPROF_RISCV_READ("h")); \
        (kprof_u64) kprof_high << 32 | kprof_low;      \
    })
#endif
#endif

/* To a fence, reading a counter's CSR is input from a device. */
#define KPROF_ARCH_BEFORE_COUNTER() __asm__ volatile("fence iorw, iorw" : : : "memory")

/* What the core knows of riscv32. arch/arch.h explains each name. */
#include "../riscv/cpu.h"

#ifndef __riscv_mul
#define KPROF_HOOK_CALLS_C 1
#endif

/* Without atomic instructions, kprof runs in machine mode, unless KPROF_RISCV_SUPERVISOR says so.
 */
#ifdef KPROF_RISCV_SUPERVISOR
#define KPROF_RISCV_STATUS "0x100"
#define KPROF_RISCV_ENABLE "2"
#else
#define KPROF_RISCV_STATUS "0x300"
#define KPROF_RISCV_ENABLE "8"
#endif

/* csrrci and csrrs, spelt so that they need no Zicsr in -march. */
#define KPROF_RISCV_MASK(old)                                                     \
    ".insn i 0x73, 7, " old ", x" KPROF_RISCV_ENABLE ", " KPROF_RISCV_STATUS "\n" \
    "andi " old ", " old ", " KPROF_RISCV_ENABLE "\n"
#define KPROF_RISCV_UNMASK(old) ".insn i 0x73, 2, zero, " old ", " KPROF_RISCV_STATUS "\n"

#define KPROF_ARCH_MASK()                                                            \
    __extension__({                                                                  \
        uintfptr_t kprof_enabled;                                                    \
        __asm__ volatile(KPROF_RISCV_MASK("%0") : "=r"(kprof_enabled) : : "memory"); \
        kprof_enabled;                                                               \
    })
#define KPROF_ARCH_UNMASK(old) __asm__ volatile(KPROF_RISCV_UNMASK("%0") : : "r"(old) : "memory")

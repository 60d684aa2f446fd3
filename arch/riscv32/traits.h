/* 32-bit RISC-V, with or without atomic instructions. */
#define KPROF_ARCH_RISCV32
#define KPROF_ARCH_CPU_H "riscv32/cpu.h"
#define KPROF_ARCH_ASM_H "riscv/asm.h"

#ifdef __riscv_atomic
#define KPROF_ARCH_HAS_HOOKS
#endif

/* 64-bit RISC-V without atomic instructions. */
#define KPROF_ARCH_RISCV
#define KPROF_ARCH_CPU_H "riscv/cpu.h"

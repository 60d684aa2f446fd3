/* Any other RISC-V. */
#define KPROF_ARCH_RISCV
#define KPROF_ARCH_CPU_H "riscv/cpu.h"

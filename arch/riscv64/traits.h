/* 64-bit RISC-V with atomic instructions. */
#define KPROF_ARCH_RISCV64
#define KPROF_ARCH_CPU_H "riscv64/cpu.h"
#define KPROF_ARCH_ASM_H "riscv/asm.h"
#define KPROF_ARCH_HAS_HOOKS
#define KPROF_ARCH_CAN_PATCH
#define KPROF_ARCH_PATCHABLE_ENTRIES

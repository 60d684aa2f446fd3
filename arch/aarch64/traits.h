/* 64-bit Arm. */
#define KPROF_ARCH_AARCH64
#define KPROF_ARCH_CPU_H "aarch64/cpu.h"

#if defined(__ARM_FP) && defined(__clang__)
#define KPROF_ARCH_TARGET "no-fp-armv8"
#elif defined(__ARM_FP)
#define KPROF_ARCH_TARGET "general-regs-only"
#endif

/* 64-bit Arm. */
#define KPROF_ARCH_AARCH64
#define KPROF_ARCH_CPU_H "aarch64/cpu.h"
#define KPROF_ARCH_ASM_H "aarch64/asm.h"
#define KPROF_ARCH_HAS_HOOKS
#define KPROF_ARCH_CAN_PATCH
#define KPROF_ARCH_PATCHABLE_ENTRIES

/* A compiler for Linux calls libgcc for each atomic operation, unless it is told not to. */
#if defined(__clang__) && __clang_major__ >= 12
#define KPROF_ARCH_TARGET "no-fp-armv8,no-outline-atomics"
#elif defined(__clang__)
#define KPROF_ARCH_TARGET "no-fp-armv8"
#elif __GNUC__ >= 10
#define KPROF_ARCH_TARGET "general-regs-only,no-outline-atomics"
#else
#define KPROF_ARCH_TARGET "general-regs-only"
#endif

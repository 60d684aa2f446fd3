/* Keeps kprof.c out of the FPU on every 32-bit Arm. arch/cpu_table.h explains the name. */
#if defined(__ARM_FP) || defined(__ARM_FEATURE_MVE)
#ifdef __clang__
#define KPROF_ARCH_TARGET "no-fpregs"
#elif __GNUC__ >= 9
#define KPROF_ARCH_TARGET "general-regs-only"
#endif
#endif

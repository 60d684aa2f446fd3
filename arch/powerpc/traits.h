/* 32-bit PowerPC. */
#define KPROF_ARCH_POWERPC
#define KPROF_ARCH_CPU_H "powerpc/cpu.h"
#define KPROF_ARCH_ASM_H "powerpc/asm.h"
#define KPROF_ARCH_RETURNS_H "powerpc/returns.h"
#define KPROF_ARCH_HAS_HOOKS
#define KPROF_ARCH_CAN_PATCH

/* With msync, Clang uses no lwsync. */
#ifdef __clang__
#define KPROF_ARCH_TARGET "no-altivec,no-vsx,msync"
#elif defined(__ALTIVEC__)
#define KPROF_ARCH_TARGET "no-altivec,no-vsx"
#endif

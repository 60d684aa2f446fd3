/* 64-bit x86. */
#include "../x86/traits.h"

#define KPROF_ARCH_AMD64
#define KPROF_ARCH_CPU_H "amd64/cpu.h"
#define KPROF_ARCH_ASM_H "amd64/asm.h"

/* 32-bit x86. */
#include "../x86/traits.h"

#define KPROF_ARCH_I386
#define KPROF_ARCH_CPU_H "i386/cpu.h"
#define KPROF_ARCH_ASM_H "i386/asm.h"
#define KPROF_ARCH_RETURNS_H "i386/returns.h"

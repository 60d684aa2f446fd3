/* Cortex-M3 and up. */
#include "../arm/registers.h"

#define KPROF_ARCH_CORTEX_M
#define KPROF_ARCH_CPU_H "cortex-m/cpu.h"
#define KPROF_ARCH_ASM_H "cortex-m/asm.h"
#define KPROF_ARCH_HAS_HOOKS
#define KPROF_ARCH_ONE_CPU

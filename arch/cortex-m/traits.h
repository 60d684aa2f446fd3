/* Every Cortex-M. M0 and M23, the baseline cores, lack most of Thumb-2. */
#include "../arm/registers.h"

#define KPROF_ARCH_CORTEX_M
#define KPROF_ARCH_CPU_H "cortex-m/cpu.h"
#define KPROF_ARCH_ASM_H "cortex-m/asm.h"
#define KPROF_ARCH_ONE_CPU
#define KPROF_ARCH_NO_FRAMES

#ifdef __thumb2__
#define KPROF_ARCH_HAS_HOOKS
#endif

/* Any other 32-bit Arm, such as Cortex-M0. */
#include "registers.h"

#define KPROF_ARCH_ARM
#define KPROF_ARCH_CPU_H "arm/cpu.h"

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define KPROF_ARCH_ONE_CPU
#endif

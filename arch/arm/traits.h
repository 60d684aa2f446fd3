/* Any other 32-bit Arm. */
#include "registers.h"

#define KPROF_ARCH_ARM
#define KPROF_ARCH_CPU_H "arm/cpu.h"

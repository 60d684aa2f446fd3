/* What the core knows of Cortex-M3 and up. arch/arch.h explains each name. */
#include "../arm/cpu.h"

#define KPROF_IS_EXCEPTION_RETURN(site) ((site) >= 0xffffff00u)

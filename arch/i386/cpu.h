/* What the core knows of i386. */
#include "../x86/cpu.h"

#define KPROF_MACHINE 3 /* EM_386 */

/* What the core knows of amd64. */
#include "../x86/cpu.h"

#define KPROF_MACHINE 62 /* EM_X86_64 */

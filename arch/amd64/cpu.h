/* What the core knows of amd64. */
#include "../x86/cpu.h"

#define KPROF_MACHINE 62 /* EM_X86_64 */

#if defined(__CET__) && __CET__ & 1
#define KPROF_LANDING_PAD "    endbr64\n"
#endif

#define KPROF_ARCH_READ_CYCLES() KPROF_X86_RDTSC()
#define KPROF_ARCH_BEFORE_COUNTER() __asm__ volatile(KPROF_X86_SETTLE("%%rsp") : : : "cc", "memory")
#define KPROF_ARCH_AFTER_COUNTER() __asm__ volatile("lfence" : : : "memory")

/* What -pg means at link time. Link with -u kprof_gmon_start to profile the whole program. */
#include <stdlib.h>

#include "sys/gmon.h"

/* picolibc's linker script has no name for the start of the code, so take what it puts first. */
#ifndef __PICOLIBC__
#define TEXT_START __executable_start
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define TEXT_START __interrupt_vector
#else
#define TEXT_START _start
#endif
extern char TEXT_START[], etext[];

/* Before the program's own constructors. */
__attribute__((constructor(101))) void kprof_gmon_start(void);

void kprof_gmon_start(void)
{
    monstartup((unsigned long)TEXT_START, (unsigned long)etext);
    atexit(_mcleanup);
}

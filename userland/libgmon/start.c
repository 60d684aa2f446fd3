/* What -pg means at link time. Link with -u kprof_gmon_start to profile the whole program. */
#include <stdlib.h>

#include "sys/gmon.h"

/* From the linker. */
extern char __executable_start[], etext[];

/* Before the program's own constructors. */
__attribute__((constructor(101))) void kprof_gmon_start(void);

void kprof_gmon_start(void)
{
    monstartup((unsigned long)__executable_start, (unsigned long)etext);
    atexit(_mcleanup);
}

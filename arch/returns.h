/* The exit hooks that GCC leaves out on this CPU, if any. */
#include "cpu_table.h"

#ifdef KPROF_ARCH_RETURNS_H
#include KPROF_ARCH_RETURNS_H
#endif

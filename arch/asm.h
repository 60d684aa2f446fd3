/* This CPU's assembler macros. */
#include "cpu_table.h"

#ifdef KPROF_ARCH_ASM_H
#include KPROF_ARCH_ASM_H
#endif

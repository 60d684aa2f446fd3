/*
 * Adds the exit hooks that GCC does not: all of them on powerpc, and a few on i386. Compile the
 * kernel's C files with `-ffunction-sections -include` this file.
 */
#ifndef KPROF_EXIT_HOOK_H
#define KPROF_EXIT_HOOK_H

#if defined(__ASSEMBLER__)
#elif defined(__clang__) && !defined(__clang_analyzer__)
#error "Clang has no exit hook for -pg; use -finstrument-functions-after-inlining"
#else
#include "../../arch/returns.h"
#endif

#endif

/*
 * Picks the folder of the CPU that is being compiled for. A CPU with no row can still sample.
 *
 * A folder's traits.h holds what the public headers need, so it has only macros. It defines the
 * first of these, and any of the others that apply:
 *
 *     KPROF_ARCH_NAME          NAME is the folder's, in capitals; it selects the folder's C files
 *     KPROF_ARCH_CPU_H         the path of what the core needs to know; see arch.h
 *     KPROF_ARCH_ASM_H         the path of the macros of kprof/asm.h
 *     KPROF_ARCH_RETURNS_H     the path of the exit hooks that GCC leaves out
 *     KPROF_ARCH_HAS_HOOKS     there is a hook for -pg, and arcs are on by default
 *     KPROF_ARCH_BAD_MCOUNT    this compiler miscompiles a plain -pg
 *     KPROF_ARCH_CAN_PATCH     calls to the hooks can become no-ops
 *     KPROF_ARCH_PATCHABLE_ENTRIES
 *                              those calls take the place of -fpatchable-function-entry's no-ops
 *     KPROF_ARCH_ONE_CPU       most systems have one CPU, so tables for each are off by default
 *     KPROF_ARCH_NO_FRAMES     compilers link no frames, so stacks need the unwind table
 *     KPROF_ARCH_TARGET        a target that forbids unsafe instructions; see kern/target.h
 */
#ifndef KPROF_CPU_TABLE_H
#define KPROF_CPU_TABLE_H

#if defined(__x86_64__)
#include "amd64/traits.h"
#elif defined(__i386__)
#include "i386/traits.h"
#elif defined(__powerpc__) && !defined(__powerpc64__)
#include "powerpc/traits.h"
#elif defined(__riscv_atomic) && __SIZEOF_POINTER__ == 8
#include "riscv64/traits.h"
#elif defined(__riscv) && __SIZEOF_POINTER__ == 4
#include "riscv32/traits.h"
#elif defined(__riscv)
#include "riscv/traits.h"
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#include "cortex-m/traits.h"
#elif defined(__arm__)
#include "arm/traits.h"
#elif defined(__aarch64__)
#include "aarch64/traits.h"
#endif

#endif

/* What the riscv64 hooks share. */
#ifndef KPROF_RISCV64_HOOKS_H
#define KPROF_RISCV64_HOOKS_H

#include "../../kern/hook.h"

/* KPROF_CPU_SLOT is a memory operand, such as 8(tp). Expects kprof_hook's address in t0. */
#ifdef KPROF_CPU_SLOT
#define RISCV_TABLE KPROF_STRING(KPROF_CPU_SLOT)
#else
#define RISCV_TABLE "16(t0)"
#endif

#endif

/* What the aarch64 hooks share. */
#ifndef KPROF_AARCH64_HOOKS_H
#define KPROF_AARCH64_HOOKS_H

#include "../../kern/hook.h"

/* KPROF_CPU_SLOT is a system register and an offset from what that holds, such as tpidr_el1,8. */
#define AARCH64_READ_SLOT_AT(to, base, offset) \
    "mrs " to ", " #base "\nldr " to ", [" to ", #" #offset "]\n"
#define AARCH64_READ_SLOT_OF(to, ...) AARCH64_READ_SLOT_AT(to, __VA_ARGS__)
#define AARCH64_READ_SLOT(to) AARCH64_READ_SLOT_OF(to, KPROF_CPU_SLOT)

#endif

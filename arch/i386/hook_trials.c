/* Two functions that differ only in their hooks. Timing runs them to learn what the hooks cost. */
#include "hooks.h"

#if KPROF_HAS_ASM_HOOKS && KPROF_HAS_EVENTS

/* clang-format off */
__asm__(
    ".pushsection .text.kprof_hooks, \"ax\", @progbits\n"
    KPROF_ASM_FUNCTION("kprof_no_hooks")
    "    ret\n"
    KPROF_ASM_END("kprof_no_hooks")

    KPROF_ASM_FUNCTION("kprof_hooks_only")
    "    call __fentry__\n"
    "    call __return__\n"
    "    ret\n"
    KPROF_ASM_END("kprof_hooks_only")
    ".skip 32, 0xcc\n"
    ".popsection\n");
/* clang-format on */

#endif

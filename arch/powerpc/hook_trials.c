/* Two functions that differ only in their hooks. Timing runs them to learn what the hooks cost. */
#include "hooks.h"

#if KPROF_HAS_ASM_HOOKS && KPROF_HAS_EVENTS

/* clang-format off */
__asm__(
    ".pushsection .text.kprof_hooks, \"ax\", @progbits\n"
    KPROF_ASM_FUNCTION("kprof_no_hooks")
    "    blr\n"
    KPROF_ASM_END("kprof_no_hooks")

    /* Apart, or returns.h would take the hooks for an instrumented function. */
    ".section .text.kprof_hooks_only, \"ax\", @progbits\n"
    KPROF_ASM_FUNCTION("kprof_hooks_only")
    "    mflr 0\n"
    "    stw 0, 4(1)\n"
    "    bl " POWERPC_MCOUNT "\n"
    "    mflr 0\n"
    "    bl mexitcount\n"
    KPROF_ASM_END("kprof_hooks_only")
    ".skip 32\n"
    ".popsection\n");
/* clang-format on */

#endif

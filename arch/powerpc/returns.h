/* GCC has no exit hook for powerpc, so assembler macros stand in for its return instructions. */
#ifndef KPROF_POWERPC_RETURNS_H
#define KPROF_POWERPC_RETURNS_H

#ifdef __OPTIMIZE_SIZE__
#error \
    "at -Os, functions return through libgcc and miss the exit hook; use -O2 or -finstrument-functions"
#endif

#include "../hooked_section.h"

/* clang-format off */
__asm__(
    "kprof_watch_calls bl, _mcount\n"

    ".macro blr\n"
    "    kprof_check_section\n"
    "    .if .Lkprof_is_hooked\n"
    "    mflr 0\n"
    "    bl mexitcount\n"
    "    .else\n"
    "    bclr 20, 0\n"
    "    .endif\n"
    ".endm\n"

    /* A prediction hint, if there is one, arrives as the first argument. */
    ".macro kprof_return_if taken, bit, first, second\n"
    "    .ifc \"\\first\",\"+\"\n"
    "    kprof_return_if \\taken, \\bit, \\second\n"
    "    .exitm\n"
    "    .endif\n"
    "    .ifc \"\\first\",\"-\"\n"
    "    kprof_return_if \\taken, \\bit, \\second\n"
    "    .exitm\n"
    "    .endif\n"
    /* With -mregnames the field has a name, and the assembler dislikes arithmetic on that. */
    "    .set .Lkprof_field, -1\n"
    "    .irp field, 0, 1, 2, 3, 4, 5, 6, 7\n"
    "    .ifc \"\\first\",\"%cr\\field\"\n"
    "    .set .Lkprof_field, \\field\n"
    "    .endif\n"
    "    .endr\n"
    "    .if .Lkprof_field < 0\n"
    "    .set .Lkprof_field, \\first + 0\n"
    "    .endif\n"
    "    kprof_check_section\n"
    "    .if .Lkprof_is_hooked\n"
    "    bc \\taken ^ 8, 4 * .Lkprof_field + \\bit, . + 12\n"
    "    blr\n"
    "    .else\n"
    "    bclr \\taken, 4 * .Lkprof_field + \\bit\n"
    "    .endif\n"
    ".endm\n"

    ".macro kprof_watch_returns name, taken, bit\n"
    ".macro b\\name\\()lr first, second\n"
    "    kprof_return_if \\taken, \\bit, \"\\first\", \"\\second\"\n"
    ".endm\n"
    ".endm\n"
    "kprof_watch_returns lt, 12, 0\n"
    "kprof_watch_returns ge, 4, 0\n"
    "kprof_watch_returns gt, 12, 1\n"
    "kprof_watch_returns le, 4, 1\n"
    "kprof_watch_returns eq, 12, 2\n"
    "kprof_watch_returns ne, 4, 2\n"
    "kprof_watch_returns un, 12, 3\n"
    "kprof_watch_returns nu, 4, 3\n");
/* clang-format on */

#endif

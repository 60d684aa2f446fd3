/* What the amd64 and i386 entry hooks share. */
#ifndef KPROF_X86_HOOKS_H
#define KPROF_X86_HOOKS_H

/* GCC for a bare ELF target uses this name. Being weak, it yields to a kernel's own. */
#define KPROF_X86_MCOUNT_ALIAS ".weak _mcount\n.set _mcount, mcount\n"

/* GNU ld prints this when it meets a call to either name. */
#define KPROF_X86_MCOUNT_REFUSAL                                               \
    ".irp name, mcount, _mcount\n"                                             \
    ".pushsection .gnu.warning.\\name\n"                                       \
    ".asciz \"kprof: this GCC miscompiles a plain -pg; add -mfentry, or else " \
    "-fno-shrink-wrap -DKPROF_WITH_MCOUNT=1\"\n"                               \
    ".popsection\n"                                                            \
    ".endr\n"

#endif

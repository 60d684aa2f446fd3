/* What the core knows of powerpc. arch/arch.h explains each name. */
#define KPROF_MACHINE 20 /* EM_PPC */
#define KPROF_HAS_ASM_HOOKS KPROF_WITH_MCOUNT

#ifdef __clang__
#define KPROF_HOOK_CALLS_C 1
#elif defined(__OPTIMIZE_SIZE__)
/*
 * At -Os, GCC saves and restores registers through routines of the ABI that libgcc would give.
 * These copies are local to the file. r11 points just above the saved registers.
 */
/* clang-format off */
__asm__(
    ".ifndef .Lkprof_has_register_routines\n"
    ".set .Lkprof_has_register_routines, 1\n"
    ".macro kprof_register_routine prefix, suffix, operation\n"
    ".section .text.kprof\\prefix\\suffix, \"ax\", @progbits\n"
    ".balign 4\n"
    "    .irp reg, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31\n"
    "    kprof_register_entry \\prefix, \\reg, \\suffix, \\operation\n"
    "    .endr\n"
    ".endm\n"
    ".macro kprof_register_entry prefix, reg, suffix, operation\n"
    ".type \\prefix\\()_\\reg\\suffix, @function\n"
    "\\prefix\\()_\\reg\\suffix: \\operation \\reg, 4 * \\reg - 128(11)\n"
    ".endm\n"
    ".pushsection .text\n"
    "kprof_register_routine _savegpr, , stw\n"
    "    blr\n"
    "kprof_register_routine _restgpr, , lwz\n"
    "    blr\n"
    "kprof_register_routine _restgpr, _x, lwz\n"
    "    lwz 0, 4(11); mtlr 0; mr 1, 11; blr\n"
    ".popsection\n"
    ".endif\n");
/* clang-format on */
#endif

/*
 * The frame pointer is r1, and a function saves its return address in its caller's frame. The
 * hints are lr, ctr, and the link words of the top frame and of the next, which may be stale.
 */
#define KPROF_FRAME_RECORD 0
#define KPROF_RETURN_IN_NEXT_FRAME 1
#define KPROF_LINK_REGISTERS 2

#define KPROF_ARCH_LOAD_SLOT(to) "lwz " to ", " KPROF_STRING(KPROF_CPU_SLOT)

/* The e500v1 and v2 trap on mftb. The 8xx has only that, and no macro of the compiler shows it. */
#ifdef KPROF_POWERPC_8XX
#define KPROF_POWERPC_READ_LOW(reg) "mftb " reg "\n"
#define KPROF_POWERPC_READ_HIGH(reg) "mftbu " reg "\n"
#else
#define KPROF_POWERPC_READ_LOW(reg) "mfspr " reg ", 268\n"
#define KPROF_POWERPC_READ_HIGH(reg) "mfspr " reg ", 269\n"
#endif

/* It reads again if the high half changes meanwhile. */
/* clang-format off */
#define KPROF_ARCH_READ_CYCLES()                                 \
    __extension__({                                              \
        kprof_u32 low, high, again;                              \
        __asm__ volatile("1:" KPROF_POWERPC_READ_HIGH("%1")      \
                         KPROF_POWERPC_READ_LOW("%0")            \
                         KPROF_POWERPC_READ_HIGH("%2")           \
                         "cmpw %1, %2; bne- 1b"                  \
                         : "=r"(low), "=r"(high), "=r"(again)    \
                         :                                       \
                         : "cr0", "memory");                     \
        (kprof_u64) high << 32 | low;                            \
    })
/* clang-format on */

/* sync waits for every earlier instruction and access, and starts no later one until then. */
#define KPROF_ARCH_BEFORE_COUNTER() __asm__ volatile("sync" : : : "memory")
#define KPROF_ARCH_AFTER_COUNTER() __asm__ volatile("isync" : : : "memory")

/* The e500v1 and v2 also trap on lwsync, which GCC uses for atomics. For Clang, see traits.h. */
#ifndef __clang__
__asm__(".ifndef .Lkprof_no_lwsync\n"
        ".set .Lkprof_no_lwsync, 1\n"
        ".macro lwsync\n"
        "    sync\n"
        ".endm\n"
        ".endif\n");
#endif

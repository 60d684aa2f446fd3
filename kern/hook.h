/* The contract between the assembly hooks and the C code behind them. */
#ifndef KPROF_HOOK_H
#define KPROF_HOOK_H

#include "count.h"

/*
 * An arc's home slot is at byte (site * KPROF_ARC_MULTIPLIER + callee) & mask of its table.
 * With wide words that sum is also the key, exact while all text spans less than the multiplier.
 */
#if KPROF_WIDE
#define KPROF_ARC_MULTIPLIER 0x7ffa7c15
#else
#define KPROF_ARC_MULTIPLIER 0x7c15
#endif

#define KPROF_ARC_SLOT_BYTES 16
#define KPROF_ARC_GROUP_SLOTS 4 /* the slots of one cache line; the hooks search the home group */
#define KPROF_ARC_GROUPS_TRIED 16

/* A key is written once, by compare-and-swap, and stays until no hook is in flight. */
struct kprof_arc {
    struct kprof_count calls;
#if KPROF_WIDE
    kprof_u64 key;
#else
    kprof_u32 site, callee; /* zero until claimed */
#endif
};
KPROF_STATIC_ASSERT(arc_size, sizeof(struct kprof_arc) == KPROF_ARC_SLOT_BYTES);

/*
 * The values of the *gate*, the word that tells the hooks what to record. One comparison tells OFF,
 * ARCS and TRACE from each other and from the rest. Bit 0 asks for arcs.
 */
#define KPROF_GATE_OFF 0
#define KPROF_GATE_ARCS 1
#define KPROF_GATE_TRACE 2
#define KPROF_GATE_FILTER 0x80000002 /* trace what lies in one range */
#define KPROF_GATE_SLOW 0x80000004   /* leave it all to kprof_hook_event */
#define KPROF_GATE_TIMING_BIT 8      /* with SLOW: the assembly may time a call by itself */

/* A trace by the port's counter. Where the CPU has one too, the assembly must not take it. */
#define KPROF_GATE_PORT_TRACE (KPROF_ARCH_READS_CYCLES ? 0x80000006 : KPROF_GATE_TRACE)

/* The hooks read `gate` first, and nothing else while it is off. The rest is set once. */
struct kprof_hook {
    uintfptr_t gate;
    uintfptr_t mask;         /* (slots - 1) * KPROF_ARC_SLOT_BYTES */
    struct kprof_arc *table; /* used unless KPROF_CPU_SLOT names a per-CPU word */
#if KPROF_HAS_EVENTS
    uintfptr_t filter_start, filter_bytes; /* of return addresses */
#endif
    kprof_u64 empty_key;
};
extern struct kprof_hook kprof_hook __attribute__((__visibility__("hidden")));

/* A hook does not trust a frame pointer that lies further than this from the stack pointer. */
#define KPROF_HOOKED_FRAME_BYTES 0x10000

/* Unwind tables for the hooks, whenever the compiler writes them for C. */
#ifdef __GCC_HAVE_DWARF2_CFI_ASM
#define KPROF_CFI(directive) ".cfi_" directive "\n"
#else
#define KPROF_CFI(directive) ""
#endif

#define KPROF_ASM_BEGIN(binding, name)                                   \
    ".balign 16\n" binding " " name "\n.type " name ", %function\n" name \
    ":\n" KPROF_CFI("startproc") KPROF_LANDING_PAD
#define KPROF_ASM_FUNCTION(name) KPROF_ASM_BEGIN(".globl", name)
/* For a hook that release 1.0 lacked on that CPU, so that a kernel may have its own. */
#define KPROF_ASM_WEAK_FUNCTION(name) KPROF_ASM_BEGIN(".weak", name)
#define KPROF_ASM_END(name) KPROF_CFI("endproc") ".size " name ", . - " name "\n"

#define KPROF_HOOK_GATE "kprof_hook"
#define KPROF_HOOK_MASK "kprof_hook+" KPROF_STRING(__SIZEOF_POINTER__)
#define KPROF_HOOK_TABLE "kprof_hook+2*" KPROF_STRING(__SIZEOF_POINTER__)
#define KPROF_HOOK_FILTER_START "kprof_hook+3*" KPROF_STRING(__SIZEOF_POINTER__)
#define KPROF_HOOK_FILTER_BYTES "kprof_hook+4*" KPROF_STRING(__SIZEOF_POINTER__)

/* Whether any hook leaves the counting of calls to C. */
#define KPROF_COUNTS_IN_C (KPROF_HAS_EVENTS || KPROF_WITH_INSTRUMENT || KPROF_HOOK_CALLS_C)

/* For calibration: one only returns, and one calls the entry and exit hooks first. */
void kprof_no_hooks(void);
void kprof_hooks_only(void);

#ifdef KPROF_CPU_SLOT
#define KPROF_HAS_CPU_SLOT 1
#else
#define KPROF_HAS_CPU_SLOT 0
#endif

#if KPROF_HAS_CPU_SLOT && KPROF_COUNTS_IN_C && !defined(KPROF_ARCH_LOAD_SLOT)
#error "this CPU has no per-CPU slot"
#elif KPROF_HAS_CPU_SLOT && KPROF_COUNTS_IN_C
/*
 * The slot may be spelt with a %, which only assembly without operands can hold. So it goes into a
 * macro. That is defined at each use too, since link-time optimization may move a function away.
 */
#define KPROF_SLOT_MACRO                                               \
    ".ifndef .Lkprof_has_slot_macro\n.set .Lkprof_has_slot_macro, 1\n" \
    ".macro kprof_load_slot to\n" KPROF_ARCH_LOAD_SLOT("\\to") "\n.endm\n.endif\n"
__asm__(KPROF_SLOT_MACRO);

/* This CPU's arc table. */
KPROF_INLINE struct kprof_arc *kprof_hook_table(void)
{
    struct kprof_arc *table;

    __asm__ volatile(KPROF_SLOT_MACRO);
    __asm__ volatile("kprof_load_slot %0" : "=r"(table) : : "memory");
    return table;
}
#else
#define kprof_hook_table() (kprof_hook.table)
#endif

/* What a hook leaves to C. pc is its return address; site is the function's, or 0 at an exit. */
void kprof_hook_event(uintfptr_t site, uintfptr_t pc) __attribute__((__visibility__("hidden")));

/* For an arc that is not in its home group. The user of the table code defines it. */
void kprof_arc_miss(uintfptr_t site, uintfptr_t callee, struct kprof_arc *table)
    __attribute__((__visibility__("hidden")));

/* Sets the hooks up for tables of that many slots, a power of two, and code near text_start. */
void kprof_hook_init(struct kprof_arc *table, kprof_u32 slots, uintfptr_t text_start);

/* Empties a table that no hook is using. */
void kprof_arc_table_clear(struct kprof_arc *table);

/* Anywhere. Counts one call. Returns 0 if the arc is new and there is no room for it. */
int kprof_arc_table_count(struct kprof_arc *table, uintfptr_t site, uintfptr_t callee);

/* Anywhere. A short cut: counts the call only if its arc is that many groups from its home. */
int kprof_arc_table_count_known(struct kprof_arc *table, uintfptr_t site, uintfptr_t callee,
                                unsigned group);

/* Returns 0 for a free slot. lowest_text is at or below every address in the table. */
int kprof_arc_decode(const struct kprof_arc *arc, uintfptr_t lowest_text, uintfptr_t *site,
                     uintfptr_t *callee);

#endif

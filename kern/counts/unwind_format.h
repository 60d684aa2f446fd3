/*
 * The unwind table, which `kprof unwind` writes into a linked kernel. docs/format.md describes it.
 * It is 32-bit words in the CPU's byte order: the header, and then the arrays that it counts.
 */
#ifndef KPROF_UNWIND_FORMAT_H
#define KPROF_UNWIND_FORMAT_H

#define KPROF_UNWIND_MAGIC 0x6b755400u /* plus the version */
#define KPROF_UNWIND_VERSION 1

enum kprof_unwind_header {
    KPROF_UNWIND_MARK,
    KPROF_UNWIND_BLOCKS, /* 0 until the table is filled */
    KPROF_UNWIND_ORIGIN, /* from the table to the lowest code; it may be negative */
    KPROF_UNWIND_RULES,  /* the index of the first rule's first word */
    KPROF_UNWIND_HEADER_WORDS
};

/*
 * Code is divided into blocks. One array has their distances from the origin, and the next has
 * these words for each. A block's code is divided into pages, and 16 bits for each page tell which
 * of the block's entries holds at its start. The lower half of a word comes first.
 */
enum kprof_block_word {
    KPROF_BLOCK_BYTES,
    KPROF_BLOCK_PAGES, /* this and the next are indexes of words */
    KPROF_BLOCK_ENTRIES,
    KPROF_BLOCK_WORDS
};
#define KPROF_PAGE_SHIFT 7

/*
 * An entry holds until the next. It has its distance from its block's start, these flags, and the
 * number of a rule. A block ends with an entry for what lies beyond it, and a word of all ones.
 */
#define KPROF_ENTRY_SHIFT 15
#define KPROF_ENTRY_REACH 0x1ffffu
#define KPROF_ENTRY_BEGINS 0x4000u     /* a function begins; only then do the next two apply */
#define KPROF_ENTRY_JUMPED_TO 0x2000u  /* tail calls lead to it */
#define KPROF_ENTRY_AFTER_CALL 0x1000u /* its start may be a return address too */
#define KPROF_ENTRY_LEADS_ON 0x800u    /* a call here may go to a function that makes a tail call */
#define KPROF_ENTRY_RULE 0x7ffu

/* A rule has a word for each value of the caller's: a signed offset from the base, and these. */
enum kprof_rule_word {
    KPROF_RULE_SP,
    KPROF_RULE_RETURN,
    KPROF_RULE_FP,
    KPROF_RULE_WORDS
};
#define KPROF_PLACE_SHIFT 4
#define KPROF_PLACE_KIND 3u
#define KPROF_PLACE_LOST 0
#define KPROF_PLACE_REGISTER 1 /* for a return address, the offset says which link register */
#define KPROF_PLACE_STACK 2
#define KPROF_PLACE_COMPUTED \
    3 /* the base plus the offset; for a return address, the link plus it */

/* In the first word. */
#define KPROF_RULE_FROM_FP 4u /* the base is the frame pointer, not the stack pointer */
#define KPROF_RULE_MAY_END 8u /* where no caller is found, none is missing */

#endif

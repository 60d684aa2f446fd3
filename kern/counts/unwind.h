/* Steps from a function to its caller by the unwind table. Private to this folder. */
#ifndef KPROF_UNWIND_H
#define KPROF_UNWIND_H

#include "counts.h"

/* How a step ends, if not with an enum kprof_cut. */
#define KPROF_STEP_TAKEN 0
#define KPROF_STEP_AT_BOTTOM 16

KPROF_INLINE int kprof_stack_holds(const struct kprof_registers *at, uintfptr_t address,
                                   unsigned words)
{
    return address % sizeof address == 0 && address >= at->stack_start && address < at->stack_end &&
           at->stack_end - address >= words * sizeof address;
}

/* Anywhere. Returns 0 for an address beyond the stated stack. */
KPROF_INLINE int kprof_read_stack(const struct kprof_registers *at, uintfptr_t address,
                                  uintfptr_t *word)
{
    if (!kprof_stack_holds(at, address, 1))
        return 0;
#ifdef KPROF_ARCH_READABLE
    if (!(address = KPROF_ARCH_READABLE(at, address)))
        return 0;
#endif
    *word = *(const volatile uintfptr_t *)address;
    return 1;
}

#if KPROF_UNWIND_BYTES

/* The last of `count` rising words that is at most `key`, or the first. */
KPROF_INLINE kprof_u32 kprof_last_at_most(const kprof_u32 *words, kprof_u32 count, kprof_u32 key)
{
    kprof_u32 found = 0;

    for (; count > 1; count -= count / 2)
        if (words[found + count / 2] <= key)
            found += count / 2;
    return found;
}

/* The entry for an address, in a table that is filled. Stores how far that is into its block. */
KPROF_INLINE const kprof_u32 *kprof_unwind_entry(uintfptr_t address, kprof_u32 *in_block)
{
    const kprof_u32 *words = kprof_unwind_words(), *starts = words + KPROF_UNWIND_HEADER_WORDS;
    kprof_u32 offset = (kprof_u32)(address - (uintfptr_t)words) - words[KPROF_UNWIND_ORIGIN];
    kprof_u32 number = kprof_last_at_most(starts, words[KPROF_UNWIND_BLOCKS], offset), page;
    const kprof_u32 *block = starts + words[KPROF_UNWIND_BLOCKS] + number * KPROF_BLOCK_WORDS;
    const kprof_u32 *entry;

    offset -= starts[number];
    if (offset > block[KPROF_BLOCK_BYTES])
        offset = block[KPROF_BLOCK_BYTES];
    page = offset >> KPROF_PAGE_SHIFT;
    entry = words + block[KPROF_BLOCK_ENTRIES] +
            (words[block[KPROF_BLOCK_PAGES] + page / 2] >> page % 2 * 16 & 0xffff);
    while (entry[1] >> KPROF_ENTRY_SHIFT <= offset)
        entry++;
    *in_block = offset;
    return entry;
}

/* For the entry of a return address less one: whether that address begins a function. */
KPROF_INLINE int kprof_ends_function(const kprof_u32 *entry, kprof_u32 in_block)
{
    return entry[1] & KPROF_ENTRY_BEGINS && entry[1] >> KPROF_ENTRY_SHIFT == in_block + 1;
}

/*
 * For the same entry: whether a kernel made the return address up, for a new thread to return to.
 * Such an address begins a function and follows no call.
 */
KPROF_INLINE int kprof_is_made_up(const kprof_u32 *entry, kprof_u32 in_block)
{
    return kprof_ends_function(entry, in_block) && !(entry[1] & KPROF_ENTRY_AFTER_CALL);
}

/* Returns 0 if it is in the stack and cannot be read. */
KPROF_INLINE int kprof_fetch_place(const struct kprof_registers *at, uintfptr_t base,
                                   kprof_u32 place, uintfptr_t *value)
{
    uintfptr_t address = base + (uintfptr_t)((int)place >> KPROF_PLACE_SHIFT);

    if ((place & KPROF_PLACE_KIND) == KPROF_PLACE_STACK)
        return kprof_read_stack(at, address, value);
    if ((place & KPROF_PLACE_KIND) != KPROF_PLACE_REGISTER)
        *value = (place & KPROF_PLACE_KIND) == KPROF_PLACE_LOST ? 0 : address;
    return 1;
}

/* For a return address that is not in the stack. Returns 0 if it is unknown. */
KPROF_INLINE int kprof_fetch_link(struct kprof_registers *at, kprof_u32 place)
{
    kprof_u32 number = place >> KPROF_PLACE_SHIFT;

    if ((place & KPROF_PLACE_KIND) == KPROF_PLACE_REGISTER && number)
        return (at->pc = KPROF_ARCH_SPARE_LINK(at, number)) != 0;
    at->pc = at->link[0] + number;
    return (place & KPROF_PLACE_KIND) != KPROF_PLACE_LOST;
}

/* Makes *at the caller's. The link registers count only where code was interrupted. */
KPROF_INLINE unsigned kprof_unwind_step(struct kprof_registers *at, kprof_u32 entry, int has_links)
{
    const kprof_u32 *words = kprof_unwind_words();
    const kprof_u32 *rule =
        words + words[KPROF_UNWIND_RULES] + (entry & KPROF_ENTRY_RULE) * KPROF_RULE_WORDS;
    uintfptr_t base = rule[KPROF_RULE_SP] & KPROF_RULE_FROM_FP ? at->fp : at->sp;
    int is_stacked = (rule[KPROF_RULE_RETURN] & KPROF_PLACE_KIND) == KPROF_PLACE_STACK;
    unsigned failure = KPROF_CUT_RULE_BAD_FRAME;

    if (!is_stacked && !(has_links && kprof_fetch_link(at, rule[KPROF_RULE_RETURN])))
        failure = KPROF_CUT_NO_RULE;
    else if ((!is_stacked || kprof_fetch_place(at, base, rule[KPROF_RULE_RETURN], &at->pc)) &&
             kprof_fetch_place(at, base, rule[KPROF_RULE_SP], &at->sp) &&
             kprof_fetch_place(at, base, rule[KPROF_RULE_FP], &at->fp))
        return at->pc ? KPROF_STEP_TAKEN : KPROF_STEP_AT_BOTTOM;
    return rule[KPROF_RULE_SP] & KPROF_RULE_MAY_END ? KPROF_STEP_AT_BOTTOM : failure;
}

#endif

#endif

/*
 * Whether a return address was left by a call. A new thread's first is not: the kernel made it up,
 * often as the start of an exit routine, so the byte before it belongs to some neighbour.
 */
#ifndef RETURNS_H
#define RETURNS_H

#include "program.h"

enum verdict {
    VERDICT_CALL, /* or nothing speaks against one */
    VERDICT_NO_CALL,
    VERDICT_UNSURE /* it begins a function, and the one before may end with a call of the callee */
};

/* Both are quick. The second reads backwards, so on x86 chance can make it true. */
bool begins_function(const struct elf_image *elf, uint64_t address);
bool may_follow_call(const struct elf_image *elf, uint64_t address);

/* Slow, and sure. */
bool surely_follows_call(struct program *program, uint64_t address);

/* `callee` is null if unknown. With `may_skip`, one function may be missing between the two. */
enum verdict judge_return(struct program *program, uint64_t address, const struct symbol *callee,
                          bool may_skip);

#endif

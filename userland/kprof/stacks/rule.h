/* How to get from a function to its caller, at one instruction. */
#ifndef RULE_H
#define RULE_H

#include "../machine/machine.h"

/* What a walk along the frame pointers makes of the function. */
enum chain {
    CHAIN_UNKNOWN,
    CHAIN_LINKED, /* the frame pointer leads to its record, and so to its caller */
    CHAIN_SKIPS,  /* it is still the caller's, so the walk misses the caller */
    CHAIN_STALE,  /* it leads to a record that lacks the return address as yet */
    CHAIN_ENDS,   /* it is zero */
    CHAIN_BROKEN  /* it holds something else */
};

/* Where a value of the caller's is. Offsets are from the rule's base. */
struct place {
    enum {
        PLACE_LOST,
        PLACE_REGISTER, /* its own; for the return address, link register number `offset` */
        PLACE_STACK,
        PLACE_COMPUTED /* it is the base, or for the return address the link, plus `offset` */
    } kind;
    int32_t offset;
};

/* Zeroed means that nothing is known. */
struct rule {
    enum chain chain;
    bool is_from_fp; /* else the base is the stack pointer */
    struct place return_address, fp, sp;
    uint8_t links;        /* a bit for each link register that holds the return address */
    bool is_in_link_word; /* powerpc: the caller's frame holds it */
    bool is_realigning;   /* x86: only padding lies between the stack pointer and it */
};

struct rule rule_from_machine(const struct convention *convention, const struct machine *machine,
                              struct value return_address);
struct rule rule_from_cfi(const struct convention *convention, const struct elf_image *elf,
                          uint64_t address);

static inline bool finds_caller(const struct rule *rule)
{
    return rule->return_address.kind && rule->sp.kind;
}

#endif

#include "hints.h"

enum powerpc_hint {
    HINT_LR,
    HINT_CTR,
    HINT_TOP_LINK,
    HINT_NEXT_LINK
};

static bool is_spoiled(enum chain chain)
{
    return chain == CHAIN_BROKEN || chain == CHAIN_ENDS;
}

/* Returns false if there is no such hint. Else `rule` becomes that caller's. */
static bool take(const struct hinted_pc *at, struct chosen_hints *chosen, unsigned hint,
                 struct rule *rule)
{
    chosen->is_exhausted = !at->hints[hint];
    if (chosen->is_exhausted)
        return false;
    chosen->callers[chosen->count++] = at->hints[hint];
    *rule = rule_of(at->books, at->hints[hint]);
    if (!is_spoiled(chosen->chain)) {
        chosen->chain = rule->chain;
        chosen->spoiler = is_spoiled(rule->chain) ? at->hints[hint] : NULL;
    }
    return true;
}

/* x86. Steps up through functions that have no frame: a hook, say, and the one that called it. */
static void choose_from_stack(const struct hinted_pc *at, struct chosen_hints *chosen,
                              struct rule rule, int32_t word_bytes)
{
    int32_t sp = 0, next = 0;

    while (rule.chain != CHAIN_LINKED && next < KPROF_FRAME_HINTS) {
        int32_t hint = sp + rule.return_address.offset / word_bytes;

        if (rule.is_realigning) {
            for (hint = next; hint < KPROF_FRAME_HINTS - 1 && !at->hints[hint];)
                hint++;
        } else if (rule.is_from_fp || rule.return_address.kind != PLACE_STACK) {
            return;
        }
        next = rule.sp.kind == PLACE_COMPUTED && hint >= next ? hint + 1 : KPROF_FRAME_HINTS;
        if (hint < sp || hint >= KPROF_FRAME_HINTS || !take(at, chosen, (unsigned)hint, &rule)) {
            chosen->is_exhausted &= !rule.is_realigning;
            return;
        }
        sp = next;
    }
}

/* libgcc's epilogues serve many functions. Until they restore lr, it shows whose last call it was.
 */
static const struct frame *find_jumper(const struct hinted_pc *at, struct rule rule)
{
    struct rulebook *book = book_of(at->books, at->pc);
    const struct frame *lr = at->hints[HINT_LR], *caller = at->hints[HINT_NEXT_LINK];
    const struct symbol *own = book ? elf_symbol_at(book->program->elf, at->pc->address) : NULL;
    const struct symbol *other = own && lr && lr->image == at->pc->image
                                     ? elf_symbol_at(book->program->elf, lr->address)
                                     : NULL;

    if (!other || other == own || rule.links || !caller || caller->address == lr->address ||
        !facts_of(book, own)->is_guest || is_cold_part(own))
        return NULL;
    EACH (passage, facts_of(book, other)->passages)
        if (!passage->is_call && !passage->continues && passage->chain == CHAIN_LINKED)
            return lr;
    return NULL;
}

/* The walk has passed the top frame, and left the link words to be chosen here. */
static void choose_on_powerpc(const struct hinted_pc *at, struct chosen_hints *chosen,
                              struct rule rule)
{
    bool is_in_register = !rule.is_in_link_word && rule.links;
    bool had_frame = rule.chain == CHAIN_LINKED;

    chosen->jumper = find_jumper(at, rule);
    chosen->chain = rule.chain ? CHAIN_SKIPS : CHAIN_UNKNOWN;
    if (is_in_register && !take(at, chosen, rule.links & 1 ? HINT_LR : HINT_CTR, &rule))
        return;
    if (is_in_register && had_frame)
        return;
    /* Only a hook is called by a function without a frame, which has saved lr for it. */
    if (rule.chain == CHAIN_SKIPS &&
        !(rule.is_in_link_word && take(at, chosen, HINT_TOP_LINK, &rule)))
        return;
    if (rule.chain == CHAIN_UNKNOWN || rule.is_in_link_word)
        take(at, chosen, HINT_NEXT_LINK, &rule);
}

struct chosen_hints choose_hints(const struct hinted_pc *at)
{
    const struct rulebook *book = book_of(at->books, at->pc);
    struct rule rule = rule_of(at->books, at->pc);
    struct chosen_hints chosen = {.chain = rule.chain,
                                  .spoiler = is_spoiled(rule.chain) ? at->pc : NULL};

    if (at->has_back_chain)
        choose_on_powerpc(at, &chosen, rule);
    else if (book && book->follower.convention->links[0] == NO_REGISTER)
        choose_from_stack(at, &chosen, rule, (int32_t)book->follower.convention->word_bytes);
    else if (rule.chain != CHAIN_LINKED && rule.links & 1) {
        chosen.has_stale_record = rule.chain == CHAIN_STALE;
        take(at, &chosen, 0, &rule);
    }
    return chosen;
}

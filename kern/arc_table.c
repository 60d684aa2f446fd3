/* The lock-free hash table of (call site, callee) counts. It knows nothing of the arena. */
#include "hook.h"

#if KPROF_WITH_ARCS

/* Aligned so that a hook can reach every field from one high half of the address. */
__attribute__((__used__, __aligned__(32))) struct kprof_hook kprof_hook;

KPROF_INLINE uintfptr_t arc_hash(uintfptr_t site, uintfptr_t callee)
{
    return site * KPROF_ARC_MULTIPLIER + callee;
}

#if KPROF_WIDE

KPROF_INLINE int arc_matches(struct kprof_arc *arc, uintfptr_t site, uintfptr_t callee)
{
    return KPROF_PEEK(&arc->key) == arc_hash(site, callee);
}

/* Whether the slot is this arc's, by now. */
KPROF_INLINE int arc_claim(struct kprof_arc *arc, uintfptr_t site, uintfptr_t callee)
{
    kprof_u64 key = arc_hash(site, callee);
    kprof_u64 found = KPROF_PEEK(&arc->key);

    if (found == kprof_hook.empty_key && KPROF_SWAP_IF(&arc->key, &found, key))
        return 1;
    return found == key;
}

KPROF_SENDS int kprof_arc_decode(const struct kprof_arc *arc, uintfptr_t lowest_text,
                                 uintfptr_t *site, uintfptr_t *callee)
{
    kprof_u64 key = KPROF_PEEK(&arc->key);
    kprof_u64 relative = key - arc_hash(lowest_text, lowest_text);

    *site = lowest_text + relative / KPROF_ARC_MULTIPLIER;
    *callee = lowest_text + relative % KPROF_ARC_MULTIPLIER;
    return key != kprof_hook.empty_key;
}

#else

KPROF_INLINE int arc_matches(struct kprof_arc *arc, uintfptr_t site, uintfptr_t callee)
{
    return KPROF_PEEK(&arc->callee) == callee && KPROF_PEEK(&arc->site) == site;
}

KPROF_INLINE int arc_claim_word(kprof_u32 *word, kprof_u32 value)
{
    kprof_u32 found = KPROF_PEEK(word);

    if (found == 0 && KPROF_SWAP_IF(word, &found, value))
        return 1;
    return found == value;
}

/* Any arc from the same site may finish a half-claimed slot, so nobody waits for its owner. */
KPROF_INLINE int arc_claim(struct kprof_arc *arc, uintfptr_t site, uintfptr_t callee)
{
    return arc_claim_word(&arc->site, (kprof_u32)site) &&
           arc_claim_word(&arc->callee, (kprof_u32)callee);
}

KPROF_SENDS int kprof_arc_decode(const struct kprof_arc *arc, uintfptr_t lowest_text,
                                 uintfptr_t *site, uintfptr_t *callee)
{
    (void)lowest_text;
    *callee = KPROF_ACQUIRE(&arc->callee);
    *site = KPROF_PEEK(&arc->site);
    return *site != 0 && *callee != 0;
}

#endif

void kprof_hook_init(struct kprof_arc *table, kprof_u32 slots, uintfptr_t text_start)
{
    kprof_hook.mask = (uintfptr_t)(slots - 1) * KPROF_ARC_SLOT_BYTES;
    kprof_hook.table = table;
    /* Real keys lie within 2^62 of the text's own, so none can be mistaken for this one. */
    kprof_hook.empty_key = arc_hash(text_start, text_start) ^ (kprof_u64)1 << 63;
}

void kprof_arc_table_clear(struct kprof_arc *table)
{
    kprof_size slots = kprof_hook.mask / KPROF_ARC_SLOT_BYTES + 1;

    kprof_zero(table, slots * sizeof *table);
#if KPROF_WIDE
    while (slots--)
        KPROF_POKE(&table[slots].key, kprof_hook.empty_key);
#endif
}

/* An odd number of groups, so that a search visits each before it repeats. */
KPROF_INLINE uintfptr_t arc_stride(uintfptr_t hash)
{
    return ((kprof_u32)hash * KPROF_GOLDEN >> 16 | 1) * (uintfptr_t)KPROF_ARC_GROUP_SLOTS;
}

KPROF_UNTRACED int kprof_arc_table_count_known(struct kprof_arc *table, uintfptr_t site,
                                               uintfptr_t callee, unsigned group)
{
    uintfptr_t hash = arc_hash(site, callee);
    uintfptr_t first = (hash / KPROF_ARC_SLOT_BYTES + group * arc_stride(hash)) &
                       (kprof_hook.mask / KPROF_ARC_SLOT_BYTES);

    for (unsigned neighbour = 0; neighbour < KPROF_ARC_GROUP_SLOTS; neighbour++) {
        struct kprof_arc *arc = &table[first ^ neighbour];

        if (arc_matches(arc, site, callee)) {
            kprof_count_add(&arc->calls, 1);
            return 1;
        }
    }
    return 0;
}

KPROF_UNTRACED int kprof_arc_table_count(struct kprof_arc *table, uintfptr_t site,
                                         uintfptr_t callee)
{
    uintfptr_t hash = arc_hash(site, callee);
    uintfptr_t last = kprof_hook.mask / KPROF_ARC_SLOT_BYTES;
    uintfptr_t home = hash / KPROF_ARC_SLOT_BYTES;
    uintfptr_t stride = arc_stride(hash);

    for (unsigned group = 0; group < KPROF_ARC_GROUPS_TRIED; group++, home += stride) {
        for (unsigned neighbour = 0; neighbour < KPROF_ARC_GROUP_SLOTS; neighbour++) {
            struct kprof_arc *arc = &table[(home ^ neighbour) & last];

            if (arc_claim(arc, site, callee)) {
                kprof_count_add(&arc->calls, 1);
                return 1;
            }
        }
        if (group == last / KPROF_ARC_GROUP_SLOTS)
            break;
    }
    return 0;
}

#endif

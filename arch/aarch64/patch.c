/*
 * Makes a hook of the two no-ops of -fpatchable-function-entry=2. The first becomes `adr x9` for
 * good, and only the second switches between a no-op and a jump. So a thread that is preempted
 * between them is safe whichever it finds.
 */
#include "../patch.h"

#if KPROF_WITH_PATCHING

#if !KPROF_WITH_MCOUNT
#error "patching needs KPROF_WITH_MCOUNT"
#endif

#define NO_OP 0xd503201fu
#define LANDING_PAD 0xd503245fu /* bti c */
#define ADR_X9_PAST_SITE 0x10000049u
#define BRANCH 0x14000000u
#define BRANCH_REACH 0x8000000u

extern char kprof_patched_entry[] __attribute__((__visibility__("hidden")));

/* Instructions are little-endian, whatever data is. */
KPROF_INLINE kprof_u32 as_stored(kprof_u32 instruction)
{
    return KPROF_BIG_ENDIAN ? __builtin_bswap32(instruction) : instruction;
}

static KPROF_UNTRACED void replace(uintfptr_t address, uintfptr_t alias, kprof_u32 old,
                                   kprof_u32 instruction)
{
    if (*(const volatile kprof_u32 *)address != as_stored(old))
        return;
    *(volatile kprof_u32 *)(address + alias) = as_stored(instruction);
    __asm__ volatile("dc cvau, %0; dsb ish; ic ivau, %1"
                     :
                     : "r"(address + alias), "r"(address)
                     : "memory");
}

static KPROF_UNTRACED void rewrite_site(uintfptr_t site, uintfptr_t alias, int is_wanted)
{
    const volatile kprof_u32 *code = (const volatile kprof_u32 *)site;
    uintfptr_t distance = (uintfptr_t)kprof_patched_entry - (site + 4);
    kprof_u32 jump = BRANCH | (kprof_u32)(distance % (2 * BRANCH_REACH) / 4);

    if (distance + BRANCH_REACH >= 2 * BRANCH_REACH)
        return;
    if (code[1] == as_stored(NO_OP))
        replace(site, alias, NO_OP, ADR_X9_PAST_SITE);
    if (code[0] == as_stored(ADR_X9_PAST_SITE))
        replace(site + 4, alias, is_wanted ? NO_OP : jump, is_wanted ? jump : NO_OP);
}

KPROF_UNTRACED void kprof_rewrite_sites(const struct kprof_sites *sites, uintfptr_t alias,
                                        enum kprof_patch_level level)
{
    for (const uintfptr_t *site = sites->entry_sites.start;
         (const void *)site < sites->entry_sites.end; site++) {
        if (kprof_sites_hold(sites, *site, 12) && *site % 4 == 0) {
            /* Older compilers list the function, and put its landing pad first. */
            int has_pad = *(const volatile kprof_u32 *)*site == as_stored(LANDING_PAD);

            rewrite_site(*site + (has_pad ? 4 : 0), alias, level != KPROF_PATCH_NONE);
        }
    }
    __asm__ volatile("dsb ish; isb" : : : "memory");
}

#endif

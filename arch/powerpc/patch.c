/*
 * Turns calls to the hooks into no-ops, and back. GCC lists no sites for powerpc, but each is a
 * fixed sequence, so they are found in the text:
 *
 *     mflr r0; stw r0, 4(r1); bl _mcount     the call becomes a no-op
 *     mflr r0; bl mexitcount                 the call becomes the return that the hook would make
 */
#include "../patch.h"
#include "hooks.h"

#if KPROF_WITH_PATCHING

#if !KPROF_WITH_MCOUNT
#error "patching needs KPROF_WITH_MCOUNT"
#endif

#define MFLR_R0 0x7c0802a6u
#define STW_R0_LINK 0x90010004u
#define BRANCH_AND_LINK 0x48000001u
#define BRANCH_REACH 0x2000000u

/* No compiler emits these forms. */
#define ENTRY_NO_OP 0x658c0000u /* oris r12, r12, 0 */
#define EXIT_RETURN 0x4e9f0020u /* bclr 20, 31 */

extern char kprof_entry_target[] __asm__(POWERPC_MCOUNT), mexitcount[];

static KPROF_UNTRACED void rewrite_site(const volatile kprof_u32 *site, uintfptr_t alias,
                                        const char *hook, kprof_u32 stand_in, int is_wanted)
{
    kprof_u32 distance = (uintfptr_t)hook - (uintfptr_t)site;
    kprof_u32 call = BRANCH_AND_LINK | (distance & (2 * BRANCH_REACH - 1));
    volatile kprof_u32 *writable = (volatile kprof_u32 *)((uintfptr_t)site + alias);

    if (distance + BRANCH_REACH >= 2 * BRANCH_REACH || *site != (is_wanted ? stand_in : call))
        return;
    *writable = is_wanted ? call : stand_in;
    __asm__ volatile("dcbst 0, %0; sync; icbi 0, %1" : : "r"(writable), "r"(site) : "memory");
}

KPROF_UNTRACED void kprof_rewrite_sites(const struct kprof_sites *sites, uintfptr_t alias,
                                        enum kprof_patch_level level)
{
    for (uintfptr_t at = (sites->text_start + 3) & ~3u; kprof_sites_hold(sites, at, 8); at += 4) {
        const volatile kprof_u32 *code = (const volatile kprof_u32 *)at;

        if (code[0] != MFLR_R0)
            continue;
        if (code[1] == STW_R0_LINK && kprof_sites_hold(sites, at, 12))
            rewrite_site(code + 2, alias, kprof_entry_target, ENTRY_NO_OP,
                         level >= KPROF_PATCH_ENTRIES);
#if KPROF_HAS_EVENTS
        else
            rewrite_site(code + 1, alias, mexitcount, EXIT_RETURN, level == KPROF_PATCH_ALL);
#endif
    }
    __asm__ volatile("sync; isync" : : : "memory");
}

#endif

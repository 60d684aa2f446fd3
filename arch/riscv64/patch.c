/*
 * Makes a hook of the eight bytes of no-ops from -fpatchable-function-entry. The first four become
 * `auipc t1` for good, and only the rest switch between a no-op and a jump. So a thread that is
 * preempted in between is safe whichever it finds.
 */
#include "../patch.h"

#if KPROF_WITH_PATCHING

#if !KPROF_WITH_MCOUNT
#error "patching needs KPROF_WITH_MCOUNT"
#endif

#define NO_OP 0x00000013u
#define TWO_SHORT_NO_OPS 0x00010001u
#define AUIPC_T1 0x00000317u
#define JALR_T1_T1 0x00030367u

extern char kprof_patched_entry[] __attribute__((__visibility__("hidden")));

/* An instruction need only be aligned to two bytes. */
KPROF_INLINE kprof_u32 fetch(uintfptr_t address)
{
    const volatile kprof_u16 *half = (const volatile kprof_u16 *)address;

    return half[0] | (kprof_u32)half[1] << 16;
}

KPROF_INLINE void store(uintfptr_t address, kprof_u32 instruction)
{
    ((volatile kprof_u16 *)address)[0] = (kprof_u16)instruction;
    ((volatile kprof_u16 *)address)[1] = (kprof_u16)(instruction >> 16);
}

KPROF_INLINE int is_no_op(kprof_u32 instruction)
{
    return instruction == NO_OP || instruction == TWO_SHORT_NO_OPS;
}

static KPROF_UNTRACED void rewrite_site(uintfptr_t site, uintfptr_t alias, int is_wanted)
{
    uintfptr_t distance = (uintfptr_t)kprof_patched_entry - site, rounded = distance + 0x800;
    kprof_u32 upper = AUIPC_T1 | ((kprof_u32)rounded & ~0xfffu), first = fetch(site);
    kprof_u32 jump = JALR_T1_T1 | (kprof_u32)distance << 20, second = fetch(site + 4);

    if ((rounded + 0x80000000u) >> 32 || !(first == upper || is_no_op(first)) ||
        !(second == jump || is_no_op(second)))
        return;
    store(site + alias, upper);
    store(site + 4 + alias, is_wanted ? jump : NO_OP);
}

KPROF_UNTRACED void kprof_rewrite_sites(const struct kprof_sites *sites, uintfptr_t alias,
                                        enum kprof_patch_level level)
{
    for (const uintfptr_t *site = sites->entry_sites.start;
         (const void *)site < sites->entry_sites.end; site++)
        if (kprof_sites_hold(sites, *site, 8) && *site % 2 == 0)
            rewrite_site(*site, alias, level != KPROF_PATCH_NONE);
}

#endif

/*
 * Turns calls to the hooks into no-ops, and back. Each is one instruction of five bytes, so a
 * preempted thread can only be before it or after it.
 */
#include "../patch.h"

#if KPROF_WITH_PATCHING

#if !KPROF_WITH_FENTRY
#error "patching needs KPROF_WITH_FENTRY"
#endif

#define CALL_OPCODE 0xe8
#define CALL_BYTES 5

extern char __fentry__[], mcount[], __return__[];

/*
 * The first two stand for the usual hook and for mcount; the last is GCC's -mnop-mcount. The
 * 32-bit ones are lea instructions, because CPUs before the Pentium Pro have no long nop.
 */
static const kprof_u8 patch_nops[3][CALL_BYTES] = {
#ifdef __x86_64__
    {0x0f, 0x1f, 0x44, 0x00, 0x00},
    {0x0f, 0x1f, 0x44, 0x00, 0x01},
#else
    {0x3e, 0x8d, 0x74, 0x26, 0x00},
    {0x3e, 0x8d, 0x7c, 0x27, 0x00},
#endif
    {0x0f, 0x1f, 0x44, 0x00, 0x00}};

KPROF_INLINE void encode_call(kprof_u8 *code, uintfptr_t site, const char *hook)
{
    kprof_u32 distance = (kprof_u32)((uintfptr_t)hook - site - CALL_BYTES);

    code[0] = CALL_OPCODE;
    for (unsigned byte = 1; byte < CALL_BYTES; byte++, distance >>= 8)
        code[byte] = (kprof_u8)distance;
}

KPROF_INLINE int site_holds(uintfptr_t site, const kprof_u8 *code)
{
    unsigned byte = 0;

    while (byte < CALL_BYTES && ((const volatile kprof_u8 *)site)[byte] == code[byte])
        byte++;
    return byte == CALL_BYTES;
}

static KPROF_UNTRACED void rewrite_site(uintfptr_t site, uintfptr_t alias, const char *usual_hook,
                                        int is_wanted)
{
    for (unsigned form = 0; form < 3; form++) {
        kprof_u8 call[CALL_BYTES];

        encode_call(call, site, KPROF_WITH_MCOUNT && form == 1 ? mcount : usual_hook);
        if (!site_holds(site, is_wanted ? patch_nops[form] : call))
            continue;
        for (unsigned byte = 0; byte < CALL_BYTES; byte++)
            ((volatile kprof_u8 *)(site + alias))[byte] =
                is_wanted ? call[byte] : patch_nops[form][byte];
        return;
    }
}

static KPROF_UNTRACED void rewrite_table(const struct kprof_sites *sites,
                                         const struct kprof_section *table, uintfptr_t alias,
                                         const char *hook, int is_wanted)
{
    for (const uintfptr_t *site = table->start; (const void *)site < table->end; site++)
        if (kprof_sites_hold(sites, *site, CALL_BYTES))
            rewrite_site(*site, alias, hook, is_wanted);
}

KPROF_UNTRACED void kprof_rewrite_sites(const struct kprof_sites *sites, uintfptr_t alias,
                                        enum kprof_patch_level level)
{
    rewrite_table(sites, &sites->entry_sites, alias, __fentry__, level >= KPROF_PATCH_ENTRIES);
#if KPROF_HAS_EVENTS
    rewrite_table(sites, &sites->exit_sites, alias, __return__, level == KPROF_PATCH_ALL);
#endif
}

#endif

/*
 * Turns calls to the hooks into no-ops, and back. Each is one instruction of five bytes, so a
 * preempted thread can only be before it or after it.
 */
#include "../patch.h"
#include "../../kern/arena/root.h"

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

/* Under the control lock. */
static struct {
    int (*patch_text)(void (*rewrite)(uintfptr_t alias));
    struct kprof_section sites[2];
    uintfptr_t text_start, text_end;
    unsigned wanted, done; /* how many of the two tables hold calls */
} patcher;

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

/* A site that holds anything else, such as a debugger's breakpoint, is left alone. */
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

static KPROF_UNTRACED void rewrite_sites(uintfptr_t alias)
{
    for (unsigned table = 0; table <= KPROF_HAS_EVENTS; table++) {
        const struct kprof_section *sites = &patcher.sites[table];
#if KPROF_HAS_EVENTS
        const char *hook = table ? __return__ : __fentry__;
#else
        const char *hook = __fentry__;
#endif

        for (const uintfptr_t *site = sites->start; (const void *)site < sites->end; site++)
            if (*site >= patcher.text_start && *site <= patcher.text_end - CALL_BYTES)
                rewrite_site(*site, alias, hook, table < patcher.wanted);
    }
}

int kprof_patch_for(unsigned mode)
{
    patcher.wanted = mode & KPROF_NEEDS_EXITS ? 2 : mode & KPROF_ARCS ? 1 : 0;
    if (!patcher.patch_text || patcher.wanted == patcher.done)
        return 0;
    if (patcher.patch_text(rewrite_sites) != 0)
        return patcher.wanted > patcher.done ? KPROF_EPATCH : 0;
    patcher.done = patcher.wanted;
    return 0;
}

void kprof_patch_init(const struct kprof_config *config)
{
    patcher.patch_text = config->patch_text;
    patcher.sites[0].start = config->entry_sites.start;
    patcher.sites[0].end = config->entry_sites.end;
    patcher.sites[1].start = config->exit_sites.start;
    patcher.sites[1].end = config->exit_sites.end;
    patcher.text_start = config->text_start;
    patcher.text_end = config->text_end;
    patcher.done = 2;
    kprof_patch_for(0);
}

#endif

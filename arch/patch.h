/* Turns calls to the hooks into no-ops, and back, on a CPU with KPROF_ARCH_CAN_PATCH. */
#ifndef KPROF_PATCH_H
#define KPROF_PATCH_H

#include "../include/kprof/kprof.h"
#include "../kern/compiler.h"

#if KPROF_WITH_PATCHING
/* Which of an image's sites hold calls. */
enum kprof_patch_level {
    KPROF_PATCH_NONE,
    KPROF_PATCH_ENTRIES,
    KPROF_PATCH_ALL
};

/*
 * In patch_text. Writes at each address plus `alias`. A site that holds neither form, such as a
 * debugger's breakpoint, is left alone.
 */
void kprof_rewrite_sites(const struct kprof_sites *sites, uintfptr_t alias,
                         enum kprof_patch_level level);

/* Whether that many bytes at an address lie in the image's text. */
KPROF_INLINE int kprof_sites_hold(const struct kprof_sites *sites, uintfptr_t address,
                                  unsigned bytes)
{
    return address >= sites->text_start && address < sites->text_end &&
           sites->text_end - address >= bytes;
}
#endif

#endif

/* Keeps only those calls to the hooks that the mode needs. */
#include "../../arch/patch.h"
#include "../arena/images.h"
#include "../modules/modules.h"
#include "control.h"

#if KPROF_WITH_PATCHING

/* Under the control lock. */
static struct {
    int (*patch_text)(void (*rewrite)(uintfptr_t alias));
    struct kprof_sites kernel;
    enum kprof_patch_level wanted, done;
#ifdef KPROF_ARCH_PATCHABLE_ENTRIES
    int is_unprepared;
#endif
} patcher;

static KPROF_UNTRACED void rewrite_images(uintfptr_t alias)
{
    kprof_rewrite_sites(&patcher.kernel, alias, patcher.wanted);
#if KPROF_WITH_MODULES
    for (const struct kprof_sites *sites = kprof_module_sites; sites; sites = sites->next)
        kprof_rewrite_sites(sites, sites->alias, patcher.wanted);
#endif
}

int kprof_patch_for(unsigned mode)
{
    patcher.wanted = mode & KPROF_NEEDS_EXITS ? KPROF_PATCH_ALL
                     : mode & KPROF_ARCS      ? KPROF_PATCH_ENTRIES
                                              : KPROF_PATCH_NONE;
#ifdef KPROF_ARCH_PATCHABLE_ENTRIES
    if (patcher.is_unprepared)
        return mode & KPROF_ARCS ? KPROF_EPATCH : 0;
#endif
    if (!patcher.patch_text || patcher.wanted == patcher.done)
        return 0;
    if (patcher.patch_text(rewrite_images) != 0)
        return patcher.wanted > patcher.done ? KPROF_EPATCH : 0;
    patcher.done = patcher.wanted;
    return 0;
}

void kprof_patch_init(const struct kprof_config *config)
{
    patcher.patch_text = config->patch_text;
    patcher.kernel.entry_sites.start = config->entry_sites.start;
    patcher.kernel.entry_sites.end = config->entry_sites.end;
    patcher.kernel.exit_sites.start = config->exit_sites.start;
    patcher.kernel.exit_sites.end = config->exit_sites.end;
    patcher.kernel.text_start = config->text_start;
    patcher.kernel.text_end = config->text_end;
    patcher.done = KPROF_PATCH_ALL;
    kprof_patch_for(0);
#ifdef KPROF_ARCH_PATCHABLE_ENTRIES
    /*
     * These sites begin as several no-ops, which must be prepared now: later, a thread might be
     * preempted halfway through one. If that failed, arcs cannot start.
     */
    patcher.is_unprepared =
        patcher.done != KPROF_PATCH_NONE && config->entry_sites.start != config->entry_sites.end;
#endif
}

#if KPROF_WITH_MODULES
static KPROF_UNTRACED void rewrite_newest(KPROF_UNUSED uintfptr_t alias)
{
    kprof_rewrite_sites(kprof_module_sites, kprof_module_sites->alias, patcher.done);
}

static int patch_image(struct kprof_arena *arena, struct kprof_sites *sites)
{
    kprof_u32 offset;
    unsigned image = kprof_locate(arena, sites->text_start, &offset);

    if (image == KPROF_NO_IMAGE || image == 0 || offset != 0)
        return KPROF_ENOIMAGE;
    if (!patcher.patch_text)
        return KPROF_ENOTSUP;
    kprof_forget_sites(sites->text_start);
    sites->text_end = sites->text_start + kprof_image_at(arena, image)->text_bytes;
    sites->next = kprof_module_sites;
    kprof_module_sites = sites;
    return patcher.patch_text(rewrite_newest) == 0 ? 0 : KPROF_EPATCH;
}

int kprof_image_patch(struct kprof_sites *sites)
{
    int error = sites ? kprof_lock() : KPROF_EINVAL;

    return error ? error : kprof_unlock(patch_image(kprof_core.arena, sites));
}
#endif

#endif

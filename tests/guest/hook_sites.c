/*
 * How many in each hundred of the kernel's entry sites (n = 0) or exit sites (n = 1) hold a call.
 * On x86, 2 and 3 ask the same of the module. 4 tries bad requests to patch one.
 */
#include "kernel.h"

#ifdef __powerpc__
extern char _mcount[], mexitcount[];

/* Sites follow `mflr r0`, and at an entry, `stw r0, 4(r1)`. */
static void count_sites(long n, long *sites, long *calls)
{
    for (const uint32_t *code = (const uint32_t *)text_start; (const char *)(code + 3) < text_end;
         code++) {
        const uint32_t *site = code + (n ? 1 : 2);
        uint32_t distance = (uintptr_t)(n ? mexitcount : _mcount) - (uintptr_t)site;
        bool is_call = *site == (0x48000001 | (distance & 0x3fffffc));

        if (code[0] == 0x7c0802a6 && (n || code[1] == 0x90010004)) {
            *sites += is_call || *site == (n ? 0x4e9f0020 : 0x658c0000);
            *calls += is_call;
        }
    }
}
#else
extern const uint8_t *const entry_sites_start[], *const exit_sites_start[], *const exit_sites_end[];

static void count_sites(long n, long *sites, long *calls)
{
    const struct module *module = module_loaded();
    const void *bounds[] = {entry_sites_start, exit_sites_start, exit_sites_end};

    if (n >= 2) {
        bounds[0] = module->entry_sites;
        bounds[1] = module->exit_sites;
        bounds[2] = module->sites_end;
    }
    for (const uint8_t *const *site = bounds[n % 2]; (const void *)site < bounds[n % 2 + 1];
         site++) {
        ++*sites;
        *calls += **site == 0xe8;
    }
}
#endif

long kbench_extra(long n)
{
    long sites = 0, calls = 0;

    if (n == 4) /* the kernel is no module */
        return kprof_image_patch(&(struct kprof_sites){.text_start = (uintptr_t)text_start}) ==
                   KPROF_ENOIMAGE &&
               kprof_image_patch(NULL) == KPROF_EINVAL;
    count_sites(n, &sites, &calls);
    return sites < 2 ? -1 : calls ? 1 + calls * 99 / sites : 0;
}

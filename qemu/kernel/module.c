/* One loadable module at a time, linked for MODULE_BASE, a gigabyte above the kernel. */
#include <kprof/kprof.h>

#include "kernel.h"

/* All under profile_mutex. */
static const struct module *loaded;
static char loaded_name[KPROF_NAME_MAX + 1];
static uintptr_t loaded_text;
static unsigned callers;

static int read_module(const char *path, struct elf *elf)
{
    struct inode *inode;
    int error = inode_open(path, 0, 0, &inode);

    if (error)
        return error;
    error = elf_parse(inode, MODULE_BASE, MODULE_BASE + MODULE_BYTES, elf);
    for (unsigned index = 0; !error && index < elf->segment_count; index++) {
        const struct segment *segment = &elf->segments[index];
        void *memory = memset((void *)segment->address, 0, segment->memory_bytes);

        if (inode_read(inode, memory, segment->offset, segment->file_bytes) !=
            (long)segment->file_bytes)
            error = -ENOEXEC;
    }
    inode_close(inode);
    return error;
}

static void name_after(const char *path)
{
    const char *name = base_name(path);
    size_t length = 0;

    for (; length < KPROF_NAME_MAX && name[length] && name[length] != '.'; length++)
        loaded_name[length] = name[length];
    loaded_name[length] = 0;
}

/* Without this, the module's calls to the hooks only cost more while profiling is off. */
static void have_sites_patched(void)
{
#if KPROF_WITH_PATCHING
    static struct kprof_sites sites;

    sites.text_start = loaded_text;
    sites.entry_sites = (struct kprof_section){loaded->entry_sites, loaded->exit_sites};
    sites.exit_sites = (struct kprof_section){loaded->exit_sites, loaded->sites_end};
    kprof_image_patch(&sites);
#endif
}

static void tell_kprof(const struct elf *elf)
{
    struct kprof_image image = elf_image(elf, loaded_name);
    int error;

    image.elsewhere = (uintfptr_t)loaded->elsewhere;
    error = kprof_image_add(&image);
    if (error)
        printk("module %s is not profiled: %s\n", loaded_name, kprof_strerror(error));
    else
        have_sites_patched();
}

long module_load(const char *path)
{
    struct elf elf;
    int error;

    mutex_lock(&profile_mutex);
    error = loaded ? -EBUSY : read_module(path, &elf);
    if (!error) {
        loaded = (const struct module *)elf.entry;
        loaded_text = elf.text_start;
        name_after(path);
        tell_kprof(&elf);
    }
    mutex_unlock(&profile_mutex);
    return error;
}

long module_unload(const char *name)
{
    int error;

    mutex_lock(&profile_mutex);
    error = !loaded || strcmp(name, loaded_name) != 0 ? -ENOENT : callers ? -EBUSY : 0;
    if (!error) {
        kprof_image_remove(loaded_text);
        loaded = NULL;
    }
    mutex_unlock(&profile_mutex);
    return error;
}

const struct module *module_loaded(void)
{
    return loaded;
}

long module_run(long n, long *result)
{
    const struct module *module;

    mutex_lock(&profile_mutex);
    module = loaded;
    callers += module != NULL;
    mutex_unlock(&profile_mutex);
    if (!module)
        return -ENOENT;
    *result = module->run(n);
    mutex_lock(&profile_mutex);
    callers--;
    mutex_unlock(&profile_mutex);
    return 0;
}

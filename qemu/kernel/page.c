/* Physical pages. Those never used yet are handed out in order, so boot touches none. */
#include "kernel.h"

struct free_page {
    struct free_page *next;
};

static struct spinlock page_lock;
static struct free_page *free_pages;
static char *untouched = kernel_end;

static void *take_untouched(size_t bytes)
{
    char *taken = untouched;

    if (bytes > MODULE_MEMORY - PHYSICAL(untouched))
        return NULL;
    untouched += PAGE_UP(bytes);
    return taken;
}

/* Contiguous, and never freed. */
void *boot_alloc(size_t bytes)
{
    void *memory = take_untouched(bytes);

    if (!memory)
        panic("no room for %lu bytes at boot", (unsigned long)bytes);
    return memory;
}

void *page_alloc(void)
{
    void *page;

    spin_lock(&page_lock);
    page = free_pages;
    if (page)
        free_pages = free_pages->next;
    else
        page = take_untouched(PAGE_BYTES);
    spin_unlock(&page_lock);
    if (!page)
        return NULL;
    kprof_alloc(PAGE_BYTES);
    return memset(page, 0, PAGE_BYTES);
}

void page_free(void *page)
{
    struct free_page *freed = page;

    spin_lock(&page_lock);
    freed->next = free_pages;
    free_pages = freed;
    spin_unlock(&page_lock);
}

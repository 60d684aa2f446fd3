/* User address spaces. The kernel reaches user memory through the page tables, and never faults. */
#include "kernel.h"

#define TABLE_ENTRIES (PAGE_BYTES / sizeof(uintptr_t))
#define LEVEL_SHIFT(level) (12 + (level)*PAGE_TABLE_BITS)
#define TOP_LEVEL (PAGE_TABLE_LEVELS - 1)
#define PTE_PAGE(pte) VIRTUAL(PAGE_DOWN(pte))

/* The upper half of a root table is the kernel's. */
#define USER_ENTRIES(level) ((level) == TOP_LEVEL ? TABLE_ENTRIES / 2 : TABLE_ENTRIES)

static uintptr_t *find_pte(uintptr_t *table, uintptr_t address, bool create)
{
    for (int level = TOP_LEVEL; level > 0; level--) {
        uintptr_t *entry = &table[(address >> LEVEL_SHIFT(level)) % TABLE_ENTRIES];

        if (!*entry) {
            void *page = create ? page_alloc() : NULL;

            if (!page)
                return NULL;
            *entry = PHYSICAL(page) | PTE_USER | PTE_WRITABLE;
        }
        table = PTE_PAGE(*entry);
    }
    return &table[(address >> LEVEL_SHIFT(0)) % TABLE_ENTRIES];
}

bool space_create(struct space *space)
{
    *space = (struct space){.root = page_alloc()};
    if (space->root)
        machine_init_root(space->root);
    return space->root;
}

static void free_tree(uintptr_t *table, int level)
{
    for (size_t index = 0; level >= 0 && index < USER_ENTRIES(level); index++)
        if (table[index])
            free_tree(PTE_PAGE(table[index]), level - 1);
    page_free(table);
}

void space_destroy(struct space *space)
{
    if (space->root)
        free_tree(space->root, TOP_LEVEL);
    space->root = NULL;
}

static bool copy_tree(uintptr_t *to, const uintptr_t *from, int level)
{
    if (level < 0)
        return memcpy(to, from, PAGE_BYTES);
    for (size_t index = 0; index < USER_ENTRIES(level); index++) {
        void *page;

        if (!from[index])
            continue;
        page = page_alloc();
        if (!page)
            return false;
        to[index] = PHYSICAL(page) | from[index] % PAGE_BYTES;
        if (!copy_tree(page, PTE_PAGE(from[index]), level - 1))
            return false;
    }
    return true;
}

bool space_copy(struct space *to, const struct space *from)
{
    if (!space_create(to))
        return false;
    to->heap_start = from->heap_start;
    to->heap_end = from->heap_end;
    return copy_tree(to->root, from->root, TOP_LEVEL);
}

/* Returns the kernel's view of that byte, with a zeroed page behind it if there was none. */
void *space_map(struct space *space, uintptr_t address, bool writable)
{
    uintptr_t *pte = find_pte(space->root, address, true);

    if (pte && !*pte) {
        void *page = page_alloc();

        if (!page)
            return NULL;
        *pte = PHYSICAL(page) | PTE_USER;
    }
    if (pte && writable)
        *pte |= PTE_WRITABLE;
    return pte ? (char *)PTE_PAGE(*pte) + address % PAGE_BYTES : NULL;
}

/* Returns the page table entry if the process may touch the address in that way, else 0. */
uintptr_t space_touch(struct space *space, uintptr_t address, bool write)
{
    uintptr_t *pte;

    if (address >= USER_END)
        return 0;
    pte = find_pte(space->root, address, false);
    if (!pte || !*pte) {
        bool in_heap = address >= space->heap_start && address < PAGE_UP(space->heap_end);

        if ((!in_heap && address < USER_END - USER_STACK_BYTES) || !space_map(space, address, true))
            return 0;
        pte = find_pte(space->root, address, false);
    }
    return write && !(*pte & PTE_WRITABLE) ? 0 : *pte;
}

long space_sbrk(struct space *space, long change)
{
    uintptr_t old_end = space->heap_end, new_end = old_end + (uintptr_t)change;

    if (new_end < space->heap_start || new_end > USER_END - USER_STACK_BYTES)
        return -ENOMEM;
    space->heap_end = new_end;
    for (uintptr_t address = PAGE_UP(new_end); address < old_end; address += PAGE_BYTES) {
        uintptr_t *pte = find_pte(space->root, address, false);

        if (pte && *pte) {
            page_free(PTE_PAGE(*pte));
            *pte = 0;
        }
    }
    if (change < 0)
        machine_activate(this_proc());
    return (long)old_end;
}

/* The kernel's view of the calling process's memory, or null. Cuts *bytes to what is contiguous. */
void *user_bytes(uintptr_t address, bool write, size_t *bytes)
{
    uintptr_t pte = space_touch(&this_proc()->space, address, write);

    *bytes = MIN(*bytes, PAGE_BYTES - address % PAGE_BYTES);
    return pte ? (char *)PTE_PAGE(pte) + address % PAGE_BYTES : NULL;
}

/* For the profiling clock: takes no lock and brings in no page. */
KPROF_UNTRACED int peek_user(uintptr_t address, uintptr_t *word)
{
    uintptr_t *table = this_proc() && address < USER_END ? this_proc()->space.root : NULL;

    for (int level = TOP_LEVEL; table && level >= 0; level--) {
        uintptr_t entry = table[(address >> LEVEL_SHIFT(level)) % TABLE_ENTRIES];

        table = entry ? PTE_PAGE(entry) : NULL;
    }
    if (!table)
        return -EFAULT;
    *word = table[address % PAGE_BYTES / sizeof *word];
    return 0;
}

int copy_from_user(void *to, uintptr_t from, size_t bytes)
{
    for (size_t done = 0, chunk; done < bytes; done += chunk) {
        const void *source;

        chunk = bytes - done;
        source = user_bytes(from + done, false, &chunk);
        if (!source)
            return -EFAULT;
        memcpy((char *)to + done, source, chunk);
    }
    return 0;
}

int copy_to_user(uintptr_t to, const void *from, size_t bytes)
{
    for (size_t done = 0, chunk; done < bytes; done += chunk) {
        void *target;

        chunk = bytes - done;
        target = user_bytes(to + done, true, &chunk);
        if (!target)
            return -EFAULT;
        memcpy(target, (const char *)from + done, chunk);
    }
    return 0;
}

/* Returns the length with its final zero. */
long copy_string_from_user(char *to, uintptr_t from, size_t room)
{
    for (size_t done = 0; done < room;) {
        size_t chunk = room - done;
        const char *source = user_bytes(from + done, false, &chunk);

        if (!source)
            return -EFAULT;
        while (chunk--)
            if ((to[done++] = *source++) == 0)
                return (long)done;
    }
    return -ENAMETOOLONG;
}

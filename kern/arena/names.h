/* The texts that go with numbers: labels, and the names of threads and keys. */
#ifndef KPROF_NAMES_H
#define KPROF_NAMES_H

#include "root.h"

/* Anywhere, by the one who has claimed the slot. */
void kprof_name_write(struct kprof_name *name, kprof_u32 number, const char *text);

/* Copies the text and gives its length. Returns the number, or 0 if the slot has no whole name. */
kprof_u32 kprof_name_read(const struct kprof_name *name, char text[KPROF_LABEL_MAX],
                          unsigned *length);

/* Where the search for a thread begins, in a table of a power of two. */
KPROF_INLINE kprof_u32 kprof_thread_home(kprof_u32 thread)
{
    return thread * KPROF_GOLDEN >> 18;
}

#define KPROF_THREAD_PROBES 16

#endif

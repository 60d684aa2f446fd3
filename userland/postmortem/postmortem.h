/*
 * The profile of a kernel that cannot help: its arena, found in a memory image, is copied into this
 * program's layout, and kprof's own dump code reads the copy.
 */
#ifndef POSTMORTEM_H
#define POSTMORTEM_H

#include <kprof/control.h>
#include <stdint.h>
#include <stdio.h>

/*
 * Stores the offsets of the arenas in a core file, a RAM image or a copy of the arena alone, and
 * returns how many it stored. If it met only unusable ones, *problem is a message to free.
 */
size_t postmortem_find(const uint8_t *image, size_t length, size_t *offsets, size_t room,
                       char **problem);

/* The bytes of the arena that begins so, or 0 if none does. */
#define POSTMORTEM_HEAD_BYTES 16
size_t postmortem_size(const uint8_t head[POSTMORTEM_HEAD_BYTES]);

/* Writes the arena as a dump, and fills *status if given. Returns null, or a message to free. */
char *postmortem_dump(const uint8_t *arena, size_t available, FILE *to,
                      struct kprof_status *status);

#endif

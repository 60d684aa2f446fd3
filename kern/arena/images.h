/* The table of images: which code lies where. */
#ifndef KPROF_ARENA_IMAGES_H
#define KPROF_ARENA_IMAGES_H

#include "../../include/kprof/kprof.h"
#include "arena.h"

/* kprof_locate may be called anywhere; it gives KPROF_NO_IMAGE for a stray address. */
unsigned kprof_locate(struct kprof_arena *arena, uintfptr_t pc, kprof_u32 *offset);

/*
 * Anywhere, with modules. Whether the image still holds pc at the offset that kprof_locate gave. If
 * it does, a later removal of the image will see what the caller stored before this call.
 */
int kprof_still_holds(struct kprof_arena *arena, unsigned image, uintfptr_t pc, kprof_u32 offset);

int kprof_range_check(const struct kprof_arena *arena, uintfptr_t start, uintfptr_t end);
void kprof_range_note(struct kprof_arena *arena, uintfptr_t start, uintfptr_t end);
int kprof_image_check(const struct kprof_arena *arena, const struct kprof_image *image);
void kprof_image_install(struct kprof_arena *arena, unsigned index,
                         const struct kprof_image *image);

#endif

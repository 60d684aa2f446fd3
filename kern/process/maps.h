/*
 * A process's maps: the images in its address space. One thread may change a map while samples and
 * forks read it. So each map has a version, which is odd during a change. A reader notes the
 * version, reads, and believes what it read only if the version is even and still the same. It
 * does not try again, because it may have interrupted the writer.
 */
#ifndef KPROF_PROCESS_MAPS_H
#define KPROF_PROCESS_MAPS_H

#include "../arena/root.h"

/* A `cached_slot` is the arena's epoch, a nonzero multiple of this, plus the number of a slot. */
#define KPROF_EPOCH_STEP 0x10000u

#if KPROF_HAS_PROCESSES

/* Which map holds an address. */
struct kprof_map_hit {
    unsigned index;
    kprof_u32 version, offset;
};

KPROF_INLINE kprof_u32 kprof_map_version(const struct kprof_process *process, unsigned index)
{
    return KPROF_ACQUIRE(&process->maps[index].version);
}

/* The reads that this vouches for must use KPROF_ACQUIRE, or they could be made after it. */
KPROF_INLINE int kprof_map_is_unchanged(const struct kprof_process *process, unsigned index,
                                        kprof_u32 version)
{
    return version % 2 == 0 && version == kprof_map_version(process, index);
}

/*
 * The value that a change of the map stores in `cached_slot`. It belongs to no epoch, so it means
 * "nothing cached". It differs with each change, so a sample that began before this change fails
 * its compare-and-swap, and cannot cache a stale slot.
 */
KPROF_INLINE kprof_u32 kprof_empty_cache(kprof_u32 odd_version)
{
    return (odd_version / 2 + 1) % KPROF_EPOCH_STEP;
}

/* Anywhere. The process may be null. Returns 0 if no map holds pc, or if it is changing. */
int kprof_find_map(const struct kprof_process *process, uintfptr_t pc, struct kprof_map_hit *hit);

/* Anywhere. Copies all but the cache and the version, which the caller checks. */
void kprof_copy_map(struct kprof_map *to, const struct kprof_map *from);

/* Thread. A change lies between the first two. The first returns the odd version. */
kprof_u32 kprof_begin_map_change(struct kprof_process *process, unsigned index);
void kprof_end_map_change(struct kprof_process *process, unsigned index);
int kprof_fill_map(struct kprof_map *map, const struct kprof_image *image);

#endif

#endif

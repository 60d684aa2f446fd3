/* The table of images: which code lies where. */
#include "images.h"
#include "ring_layout.h"

/* With wide words, the span within which arc and sample keys are exact. */
#define TEXT_REACH (2047u << 20)

typedef uintfptr_t __attribute__((__may_alias__)) image_word;

/* The part of text_start that this CPU uses, and can load in one piece. */
KPROF_INLINE image_word *start_of(struct kprof_image_slot *slot)
{
    return (image_word *)&slot->text_start + (KPROF_BIG_ENDIAN && sizeof(image_word) == 4);
}

#if KPROF_WITH_MODULES
/*
 * Rises before a slot gets a new range, so that a recorder which is still reading the slot's old
 * range can tell, and read again.
 */
static kprof_u32 image_installs;

KPROF_INLINE void set_range(struct kprof_image_slot *slot, uintfptr_t start, kprof_u32 bytes)
{
    KPROF_PUBLISH(&image_installs, image_installs + 1);
    KPROF_PUBLISH(start_of(slot), start);
    KPROF_PUBLISH(&slot->text_bytes, bytes);
}

/*
 * Whether the slot's image is live and holds pc at that distance, by a start and a length that
 * belong together. It never waits for an installation that it has interrupted: such a slot is not
 * live yet.
 */
KPROF_INLINE int surely_holds(struct kprof_image_slot *slot, uintfptr_t pc, uintfptr_t distance)
{
    kprof_u32 installs;

    do {
        installs = KPROF_ACQUIRE(&image_installs);
        if (KPROF_ACQUIRE(&slot->state) != KPROF_SLOT_LIVE ||
            pc - KPROF_ACQUIRE(start_of(slot)) != distance ||
            distance >= KPROF_ACQUIRE(&slot->text_bytes))
            return 0;
    } while (installs != KPROF_PEEK(&image_installs));
    return 1;
}

KPROF_UNTRACED int kprof_still_holds(struct kprof_arena *arena, unsigned image, uintfptr_t pc,
                                     kprof_u32 offset)
{
    KPROF_FENCE();
    return surely_holds(kprof_image_at(arena, image), pc, offset);
}
#else
KPROF_INLINE void set_range(struct kprof_image_slot *slot, uintfptr_t start, kprof_u32 bytes)
{
    slot->text_start = start;
    slot->text_bytes = bytes;
}

#define surely_holds(slot, pc, distance) 1
#endif

KPROF_UNTRACED unsigned kprof_locate(struct kprof_arena *arena, uintfptr_t pc, kprof_u32 *offset)
{
    unsigned used = kprof_image_count(arena);

    for (unsigned index = 0; index < used; index++) {
        struct kprof_image_slot *image = kprof_image_at(arena, index);
        uintfptr_t distance = pc - KPROF_PEEK(start_of(image));

        if (distance < KPROF_PEEK(&image->text_bytes) &&
            (index == 0 || surely_holds(image, pc, distance))) {
            *offset = (kprof_u32)distance;
            return index;
        }
    }
    *offset = 0;
    return KPROF_NO_IMAGE;
}

int kprof_range_check(const struct kprof_arena *arena, uintfptr_t start, uintfptr_t end)
{
    kprof_u64 lowest = start < arena->lowest_text ? start : arena->lowest_text;
    kprof_u64 highest = end > arena->highest_text ? end : arena->highest_text;

    if (end <= start)
        return KPROF_ERANGE;
    if (KPROF_WITH_TRACE && kprof_hides_ring_words(arena, start, end))
        return KPROF_EREACH;
    return KPROF_WIDE && highest - lowest > TEXT_REACH ? KPROF_EREACH : 0;
}

void kprof_range_note(struct kprof_arena *arena, uintfptr_t start, uintfptr_t end)
{
    if (start < arena->lowest_text)
        arena->lowest_text = start;
    if (end > arena->highest_text)
        arena->highest_text = end;
}

int kprof_image_check(const struct kprof_arena *arena, const struct kprof_image *image)
{
    if ((KPROF_WITH_MODULES && (!image || !image->name)) || !image->name[0] ||
        image->build_id_bytes > KPROF_BUILD_ID_MAX || (image->build_id_bytes && !image->build_id))
        return KPROF_EINVAL;
    for (unsigned length = 0; image->name[length]; length++)
        if (length == KPROF_NAME_MAX)
            return KPROF_EINVAL;
    return kprof_range_check(arena, image->text_start, image->text_end);
}

void kprof_image_install(struct kprof_arena *arena, unsigned index, const struct kprof_image *image)
{
    struct kprof_image_slot *slot = kprof_image_at(arena, index);
    const volatile kprof_u8 *build_id = image->build_id; /* volatile: no call to memcpy */
    unsigned length = 0;

    set_range(slot, image->text_start, (kprof_u32)(image->text_end - image->text_start));
    slot->load_bias = image->load_bias;
    if (KPROF_WITH_MODULES) {
        slot->elsewhere = image->elsewhere;
        slot->removed_at = 0;
    }
    slot->coarse_shift = 0;
    while (slot->coarse_shift < 31 &&
           (slot->text_bytes - 1) >> slot->coarse_shift >= arena->coarse_bins)
        slot->coarse_shift++;
    slot->build_id_bytes = image->build_id_bytes;
    for (unsigned byte = 0; byte < image->build_id_bytes; byte++)
        slot->build_id[byte] = build_id[byte];
    do
        slot->name[length] = image->name[length];
    while (image->name[length++]);

    if (KPROF_WITH_ARCS || KPROF_WITH_MODULES)
        kprof_range_note(arena, image->text_start, image->text_end);
    if (!KPROF_WITH_MODULES || index >= arena->images_used)
        KPROF_POKE(&arena->images_used, index + 1);
    KPROF_PUBLISH(&slot->state, KPROF_SLOT_LIVE);
}

/*
 * The name of a thread or a key can be replaced, so its slot has one writer at a time: whoever
 * swaps `number` for zero, or is the first to set `is_taken`. The writer raises `is_taken` before
 * it touches the text, and so a reader who finds that unchanged afterwards has copied one whole
 * name.
 */
#include "names.h"

#if KPROF_HAS_NAMES

static kprof_u32 names_given;

KPROF_UNTRACED void kprof_name_write(struct kprof_name *name, kprof_u32 number, const char *text)
{
    unsigned length = 0;

    for (; length < KPROF_LABEL_MAX && text[length]; length++)
        KPROF_PUBLISH(&name->text[length], text[length]);
    KPROF_PUBLISH(&name->text[length], 0);
    KPROF_PUBLISH(&name->number, number);
}

KPROF_SENDS kprof_u32 kprof_name_read(const struct kprof_name *name, char text[KPROF_LABEL_MAX],
                                      unsigned *length)
{
    kprof_u32 stamp = KPROF_ACQUIRE(&name->is_taken), number = KPROF_ACQUIRE(&name->number);

    for (*length = 0; *length < KPROF_LABEL_MAX; ++*length) {
        text[*length] = KPROF_ACQUIRE(&name->text[*length]);
        if (!text[*length])
            break;
    }
    return stamp == KPROF_PEEK(&name->is_taken) ? number : 0;
}

KPROF_INLINE int replace_name(struct kprof_name *name, kprof_u32 old_number, kprof_u32 number,
                              kprof_u32 stamp, const char *text)
{
    if (!KPROF_SWAP_IF(&name->number, &old_number, 0))
        return 0;
    KPROF_PUBLISH(&name->is_taken, stamp);
    kprof_name_write(name, number, text);
    return 1;
}

/*
 * Two callers who name one number at once may take a slot each, so a new name goes to both.
 * Returns 0 if another caller has just displaced the oldest name, which this one meant to.
 */
KPROF_INLINE int try_to_name(struct kprof_arena *arena, const struct kprof_array *names,
                             kprof_u32 number, const char *name)
{
    kprof_u32 stamp = KPROF_ADD(&names_given, 2) + 1, oldest_number = 0;
    struct kprof_name *oldest = 0;
    int is_named = 0, oldest_age = 0;

    for (unsigned step = 0; step < KPROF_THREAD_PROBES && step < names->count; step++) {
        struct kprof_name *slot =
            kprof_item(arena, names, (kprof_thread_home(number) + step) & (names->count - 1));
        kprof_u32 found = KPROF_ACQUIRE(&slot->number), taken = KPROF_PEEK(&slot->is_taken);
        int age = (int)(stamp - taken); /* below zero for a name given since this call began */

        if (!taken && (is_named || KPROF_SWAP_IF(&slot->is_taken, &taken, stamp))) {
            if (!is_named)
                kprof_name_write(slot, number, name);
            return 1;
        }
        if (found == number) {
            is_named |= replace_name(slot, number, number, stamp, name);
        } else if (found && (!oldest || age >= oldest_age)) {
            oldest_age = age;
            oldest_number = found;
            oldest = slot;
        }
    }
    return is_named || !oldest || replace_name(oldest, oldest_number, number, stamp, name);
}

static KPROF_UNTRACED void give_name(struct kprof_arena *arena, const struct kprof_array *names,
                                     kprof_u32 number, const char *name)
{
    while (number && name && !try_to_name(arena, names, number, name))
        continue;
}

KPROF_UNTRACED void kprof_thread_name(unsigned thread, const char *name)
{
    struct kprof_arena *arena = KPROF_ACQUIRE(&kprof_core.arena);

    if (arena)
        give_name(arena, &arena->threads, thread, name);
}

#if KPROF_WITH_MEASURES
KPROF_UNTRACED void kprof_key_name(uintfptr_t key, const char *name)
{
    struct kprof_arena *arena = KPROF_ACQUIRE(&kprof_core.arena);

    if (arena)
        give_name(arena, &arena->key_names, (kprof_u32)KPROF_KEY_NUMBER((kprof_u64)key), name);
}
#endif

#endif

/*
 * A thread's name can be replaced, so its slot has one writer at a time: whoever swaps `number`
 * for zero, or is the first to set `is_taken`. The writer raises `is_taken` before it touches the
 * text, and so a reader who finds that unchanged afterwards has copied one whole name.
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

kprof_u32 kprof_name_read(const struct kprof_name *name, char text[KPROF_LABEL_MAX],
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

KPROF_INLINE int replace_name(struct kprof_name *name, kprof_u32 old_thread, kprof_u32 thread,
                              kprof_u32 stamp, const char *text)
{
    if (!KPROF_SWAP_IF(&name->number, &old_thread, 0))
        return 0;
    KPROF_PUBLISH(&name->is_taken, stamp);
    kprof_name_write(name, thread, text);
    return 1;
}

/*
 * Two callers who name one thread at once may take a slot each, so a new name goes to both.
 * Returns 0 if another caller has just displaced the oldest name, which this one meant to.
 */
KPROF_INLINE int try_to_name(struct kprof_arena *arena, kprof_u32 thread, const char *name)
{
    kprof_u32 stamp = KPROF_ADD(&names_given, 2) + 1, oldest_thread = 0;
    struct kprof_name *oldest = 0;
    int is_named = 0, oldest_age = 0;

    for (unsigned step = 0; step < KPROF_THREAD_PROBES && step < arena->threads.count; step++) {
        struct kprof_name *slot =
            kprof_item(arena, &arena->threads,
                       (kprof_thread_home(thread) + step) & (arena->threads.count - 1));
        kprof_u32 number = KPROF_ACQUIRE(&slot->number), taken = KPROF_PEEK(&slot->is_taken);
        int age = (int)(stamp - taken); /* below zero for a name given since this call began */

        if (!taken && (is_named || KPROF_SWAP_IF(&slot->is_taken, &taken, stamp))) {
            if (!is_named)
                kprof_name_write(slot, thread, name);
            return 1;
        }
        if (number == thread) {
            is_named |= replace_name(slot, thread, thread, stamp, name);
        } else if (number && (!oldest || age >= oldest_age)) {
            oldest_age = age;
            oldest_thread = number;
            oldest = slot;
        }
    }
    return is_named || !oldest || replace_name(oldest, oldest_thread, thread, stamp, name);
}

KPROF_UNTRACED void kprof_thread_name(unsigned thread, const char *name)
{
    struct kprof_arena *arena = KPROF_ACQUIRE(&kprof_core.arena);

    while (arena && thread && name && !try_to_name(arena, thread, name))
        continue;
}

#endif

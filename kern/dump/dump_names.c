/* The records of labels, and of threads' names and samples. */
#include "../arena/names.h"
#include "dump.h"

#if KPROF_HAS_NAMES

KPROF_PART void kprof_dump_name(struct kprof_stream *stream, const struct kprof_name *name,
                                unsigned kind, kprof_u32 only)
{
    char text[KPROF_LABEL_MAX];
    unsigned length;
    kprof_u32 number = kprof_name_read(name, text, &length);

    if (number == 0 || (KPROF_WITH_STACKS && only && number != only))
        return;
    kprof_stream_record(stream, kind);
    kprof_stream_word(stream, number);
    kprof_stream_string(stream, text, length);
}

void kprof_dump_names(struct kprof_stream *stream, struct kprof_arena *arena,
                      const struct kprof_array *names, unsigned kind, kprof_u32 only)
{
    for (unsigned index = 0; index < names->count; index++)
        kprof_dump_name(stream, kprof_item(arena, names, index), kind, only);
}

void kprof_dump_threads(struct kprof_stream *stream, struct kprof_arena *arena)
{
    int has_any = 0;

    for (unsigned index = 0; KPROF_WITH_THREADS && index < arena->thread_ticks.count; index++) {
        struct kprof_thread_slot *slot = kprof_item(arena, &arena->thread_ticks, index);
        kprof_u32 thread = KPROF_PEEK(&slot->thread);
        kprof_u64 ticks = kprof_count_read(&slot->ticks);

        /* A slot that was claimed just now waits for the next dump. */
        if (ticks == 0 || (thread == 0 && index != arena->thread_ticks.count - 1))
            continue;
        kprof_stream_item(stream, KPROF_RECORD_THREAD_TICKS, KPROF_ANY_CPU,
                          KPROF_OFFSET_BYTES_MAX + KPROF_NUMBER_BYTES_MAX);
        kprof_stream_word(stream, thread);
        kprof_stream_number(stream, kprof_stream_take(stream, &slot->ticks, ticks));
        has_any = 1;
    }
    if (has_any)
        kprof_dump_names(stream, arena, &arena->threads, KPROF_RECORD_THREAD, 0);
}

#endif

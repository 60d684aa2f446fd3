/*
 * Every field of every struct in the arena, in order, with the arena layout that brought it.
 *
 * Fields lie end to end, and a struct is a whole number of the CPU's words. So these lists give
 * each field's offset in an arena of any layout and word size: leave out the newer fields, and add
 * up the rest. fields_check.c stops the build unless they agree with kern/arena/.
 *
 *     ONE(name, kind, layout)
 *     MANY(name, kind, first, count, layout)   items of an array; one that grows gets a second row
 *     TABLE(name, layout)                      a struct kprof_array; tables.c says what it holds
 *
 * Kernels keep their layout for years, so a row is never changed, moved or removed. New rows may go
 * anywhere after the header's `big_endian`, and before its fields of measures.
 */
#ifndef FIELDS_H
#define FIELDS_H

#include "../../kern/arena/measure_layout.h"

/* Each kind of field: its type, and the bytes that it takes on a CPU with 32 and with 64 bits. */
#define FIELD_KINDS(X)                      \
    X(CHAR, char, 1, 1)                     \
    X(U8, kprof_u8, 1, 1)                   \
    X(U16, kprof_u16, 2, 2)                 \
    X(U32, kprof_u32, 4, 4)                 \
    X(U64, kprof_u64, 8, 8)                 \
    X(WORD, uintfptr_t, 4, 8)               \
    X(PADDED_OFFSET, __INTPTR_TYPE__, 8, 8) \
    X(COUNT, struct kprof_count, 8, 8)

/* Each NAME stands for struct kprof_NAME and its list FIELDS_NAME. */
#define ARENA_STRUCTS(X) \
    X(arena)             \
    X(image_slot)        \
    X(entry)             \
    X(cpu)               \
    X(sample_slot)       \
    X(arc_table)         \
    X(narrow_arc)        \
    X(wide_arc)          \
    X(tree)              \
    X(node)              \
    X(process_slot)      \
    X(event)             \
    X(timeline)          \
    X(name)              \
    X(thread_slot)       \
    X(absences)          \
    X(measure_slot)      \
    X(bill_table)        \
    X(bill_slot)

/* Only a kernel with measures has these. They come last, and header.c sees whether they are there.
 */
#if KPROF_WITH_MEASURES || !defined(CHECKING_FIELDS)
#define FIELDS_OF_MEASURES(ONE, TABLE) \
    TABLE(measures, 2)                 \
    TABLE(bills, 2)                    \
    TABLE(histograms, 2)               \
    TABLE(key_names, 2)                \
    TABLE(waits, 2)                    \
    ONE(bill_slots, U32, 2)            \
    ONE(wait_slots, U32, 2)            \
    ONE(histogram_bits, U32, 2)
#else
#define FIELDS_OF_MEASURES(ONE, TABLE)
#endif

#define FIELDS_arena(ONE, MANY, TABLE) \
    MANY(magic, U32, 0, 2, 1)          \
    ONE(layout, U32, 1)                \
    ONE(bytes, U32, 1)                 \
    ONE(machine, U32, 1)               \
    ONE(word_bytes, U16, 1)            \
    ONE(big_endian, U16, 1)            \
    ONE(mode, U32, 1)                  \
    ONE(rate_hz, U32, 1)               \
    ONE(sample_slots, U32, 1)          \
    ONE(arc_slots, U32, 1)             \
    ONE(coarse_bins, U32, 1)           \
    ONE(images_used, U32, 1)           \
    TABLE(images, 1)                   \
    TABLE(retired, 1)                  \
    TABLE(cpus, 1)                     \
    TABLE(coarse, 1)                   \
    TABLE(arc_tables, 1)               \
    TABLE(stacks, 1)                   \
    TABLE(programs, 1)                 \
    TABLE(processes, 1)                \
    TABLE(timelines, 1)                \
    TABLE(labels, 1)                   \
    TABLE(threads, 1)                  \
    TABLE(values, 1)                   \
    TABLE(gcov_scratch, 1)             \
    ONE(values_used, U32, 1)           \
    ONE(sample_bytes, U16, 1)          \
    ONE(sample_span, U16, 1)           \
    ONE(ring_slots, U32, 1)            \
    ONE(stack_slots, U32, 1)           \
    ONE(programs_used, U32, 1)         \
    ONE(processes_used, U32, 1)        \
    ONE(epoch, U32, 1)                 \
    ONE(is_timed, U32, 1)              \
    ONE(user_stubs, U32, 1)            \
    ONE(values_dropped, COUNT, 1)      \
    ONE(cycles_hz, U64, 1)             \
    ONE(sample_origin, U64, 1)         \
    ONE(lowest_text, U64, 1)           \
    ONE(highest_text, U64, 1)          \
    ONE(user_start, U64, 1)            \
    ONE(user_end, U64, 1)              \
    MANY(markers, U64, 0, 9, 1)        \
    ONE(modes_run, U16, 2)             \
    ONE(frozen, U16, 2)                \
    ONE(clock_flags, U16, 2)           \
    ONE(cpu_flags, U16, 2)             \
    ONE(sampled_cycles, U64, 2)        \
    ONE(cycles_max, U64, 2)            \
    ONE(sampling_starts, U32, 2)       \
    ONE(cycles_went_back, U32, 2)      \
    ONE(trace_pauses, U32, 2)          \
    ONE(images_refused, U32, 2)        \
    TABLE(thread_ticks, 2)             \
    TABLE(absences, 2)                 \
    FIELDS_OF_MEASURES(ONE, TABLE)

#define FIELDS_image_slot(ONE, MANY, TABLE) \
    ONE(state, U32, 1)                      \
    ONE(text_bytes, U32, 1)                 \
    ONE(text_start, U64, 1)                 \
    ONE(load_bias, U64, 1)                  \
    ONE(elsewhere, U64, 1)                  \
    ONE(removed_at, U64, 1)                 \
    ONE(coarse_shift, U32, 1)               \
    ONE(build_id_bytes, U32, 1)             \
    MANY(build_id, U8, 0, 32, 1)            \
    MANY(name, CHAR, 0, 48, 1)

#define FIELDS_entry(ONE, MANY, TABLE) \
    ONE(count, U64, 1)                 \
    ONE(offset, U32, 1)                \
    ONE(site_offset, U32, 1)           \
    ONE(image, U16, 1)                 \
    ONE(site_image, U16, 1)            \
    ONE(cpu, U16, 1)                   \
    ONE(record, U8, 1)                 \
    ONE(origin, U8, 1)

#define FIELDS_cpu(ONE, MANY, TABLE) \
    MANY(counters, COUNT, 0, 5, 1)   \
    ONE(stacks_dropped, COUNT, 1)

/*
 * Only a kernel with timing has `debt`. It comes last, the header gives the size of a slot, and the
 * host does not read it.
 */
#if KPROF_WITH_TIMING && defined(CHECKING_FIELDS)
#define FIELD_OF_TIMING(ONE) ONE(debt, U32, 1)
#else
#define FIELD_OF_TIMING(ONE)
#endif

#define FIELDS_sample_slot(ONE, MANY, TABLE) \
    ONE(ticks, COUNT, 1)                     \
    ONE(key, U32, 1)                         \
    FIELD_OF_TIMING(ONE)

#define FIELDS_arc_table(ONE, MANY, TABLE) \
    ONE(dropped, COUNT, 1)                 \
    ONE(outside, COUNT, 1)                 \
    MANY(padding, U8, 0, 48, 1)

/* struct kprof_arc has a form for each word size. Here is the one that this CPU lacks. */
#if KPROF_WIDE
#define kprof_wide_arc kprof_arc
struct kprof_narrow_arc {
    struct kprof_count calls;
    kprof_u32 site, callee;
};
#else
#define kprof_narrow_arc kprof_arc
struct kprof_wide_arc {
    struct kprof_count calls;
    kprof_u64 key;
};
#endif

#define FIELDS_narrow_arc(ONE, MANY, TABLE) \
    ONE(calls, COUNT, 1)                    \
    ONE(site, U32, 1)                       \
    ONE(callee, U32, 1)

#define FIELDS_wide_arc(ONE, MANY, TABLE) \
    ONE(calls, COUNT, 1)                  \
    ONE(key, U64, 1)

#define FIELDS_tree(ONE, MANY, TABLE) \
    ONE(used, U32, 1)                 \
    ONE(padding, U32, 1)

#define FIELDS_node(ONE, MANY, TABLE) \
    ONE(ticks, COUNT, 1)              \
    ONE(value, WORD, 1)               \
    ONE(link, U32, 1)

#define FIELDS_process_slot(ONE, MANY, TABLE) \
    ONE(is_ready, U32, 1)                     \
    ONE(id, U32, 1)                           \
    ONE(parent_id, U32, 1)                    \
    ONE(flags, U32, 1)                        \
    MANY(name, CHAR, 0, 48, 1)

#define FIELDS_event(ONE, MANY, TABLE) \
    ONE(time, U32, 1)                  \
    ONE(word, U32, 1)

#define FIELDS_timeline(ONE, MANY, TABLE) \
    ONE(head, PADDED_OFFSET, 1)           \
    ONE(tag, U32, 1)                      \
    ONE(key, U32, 1)                      \
    ONE(laps, U32, 1)                     \
    ONE(thread, U32, 1)                   \
    ONE(epoch, U32, 1)                    \
    ONE(traced_thread, U32, 1)            \
    ONE(start, U32, 1)                    \
    ONE(is_timing, U32, 1)                \
    ONE(dropped, COUNT, 1)                \
    ONE(stamp, U32, 1)                    \
    ONE(stamp_high, U32, 1)               \
    ONE(stamp_check, U32, 1)              \
    ONE(cpu, U32, 1)

#define FIELDS_name(ONE, MANY, TABLE) \
    ONE(number, U32, 1)               \
    ONE(is_taken, U32, 1)             \
    MANY(text, CHAR, 0, 24, 1)

#define FIELDS_thread_slot(ONE, MANY, TABLE) \
    ONE(ticks, COUNT, 2)                     \
    ONE(thread, U32, 2)                      \
    ONE(padding, U32, 2)

#define FIELDS_absences(ONE, MANY, TABLE) \
    MANY(from, U64, 0, 4, 2)              \
    MANY(until, U64, 0, 4, 2)

#define FIELDS_measure_slot(ONE, MANY, TABLE) \
    ONE(flags, U32, 2)                        \
    ONE(has_run, U32, 2)                      \
    MANY(name, CHAR, 0, 24, 2)                \
    MANY(unit, CHAR, 0, 24, 2)                \
    MANY(key, CHAR, 0, 24, 2)

#define FIELDS_bill_table(ONE, MANY, TABLE) MANY(losses, COUNT, 0, 4, 2)

#define FIELDS_bill_slot(ONE, MANY, TABLE) \
    ONE(count, COUNT, 2)                   \
    ONE(sum, COUNT, 2)                     \
    ONE(max, WORD, 2)                      \
    ONE(key, WORD, 2)                      \
    ONE(where, U32, 2)                     \
    ONE(link, U32, 2)

#endif

/*
 * The layout of the arena. It holds offsets and fixed-width fields, in the CPU's byte order,
 * so that it can be read out of a memory image. The host reads every layout that was ever
 * released, so fields are only ever added: see userland/postmortem/fields.h.
 *
 * Owners: [I] set by kprof_init; [C] written under the control lock; [A] atomic, by anyone.
 */
#ifndef KPROF_ARENA_H
#define KPROF_ARENA_H

#include "../../include/kprof/format.h"
#include "../hook.h"

#define KPROF_ARENA_MAGIC_0 0x6b70726fu
#define KPROF_ARENA_MAGIC_1 0x66a4e7a1u
#define KPROF_ARENA_LAYOUT 2

/* `count` equal items, the first at `offset` bytes from the arena's start, `stride` apart. */
struct kprof_array {
    kprof_u32 offset, stride, count;
};

struct kprof_arena {
    kprof_u32 magic[2];               /* [I] written last */
    kprof_u32 layout;                 /* [I] */
    kprof_u32 bytes;                  /* [I] in use */
    kprof_u32 machine;                /* [I] */
    kprof_u16 word_bytes, big_endian; /* [I] */
    kprof_u32 mode;                   /* [C] */
    kprof_u32 rate_hz;                /* [A] of the samples */

    kprof_u32 sample_slots, arc_slots, coarse_bins; /* [I] in each table */
    kprof_u32 images_used;                          /* [C] no slot beyond was ever taken */

    struct kprof_array images;       /* [I] of struct kprof_image_slot; the kernel is first */
    struct kprof_array retired;      /* [I] of struct kprof_entry */
    struct kprof_array cpus;         /* [I] of struct kprof_cpu */
    struct kprof_array coarse;       /* [I] for each CPU, coarse_bins counts for each image slot */
    struct kprof_array arc_tables;   /* [I] of struct kprof_arc_table */
    struct kprof_array stacks;       /* [I] of struct kprof_tree */
    struct kprof_array programs;     /* [I] of struct kprof_image_slot */
    struct kprof_array processes;    /* [I] of struct kprof_process_slot */
    struct kprof_array timelines;    /* [I] of struct kprof_timeline, each just after its ring */
    struct kprof_array labels;       /* [I] of struct kprof_name */
    struct kprof_array threads;      /* [I] of struct kprof_name */
    struct kprof_array values;       /* [I] of struct kprof_value */
    struct kprof_array gcov_scratch; /* [I] */
    kprof_u32 values_used;           /* [A] */
    kprof_u16 sample_bytes, sample_span;     /* [I] of a slot, and of the text that it stands for */
    kprof_u32 ring_slots;                    /* [I] */
    kprof_u32 stack_slots;                   /* [I] */
    kprof_u32 programs_used, processes_used; /* [A] */
    /*
     * [C] Changes when a reset frees the slots of programs and processes, so that the slot numbers
     * which processes have cached no longer count.
     */
    kprof_u32 epoch;
    kprof_u32 is_timed;   /* [C] ticks are cycles, not samples */
    kprof_u32 user_stubs; /* [I] whether the `user` marker opens a region of stubs */

    struct kprof_count values_dropped;   /* [A] */
    kprof_u64 cycles_hz;                 /* [I] */
    kprof_u64 sample_origin;             /* [I] a sample's key is its distance from this */
    kprof_u64 lowest_text, highest_text; /* [C] over every image that a key may refer to */
    kprof_u64 user_start, user_end;      /* [I] */
    kprof_u64 markers[KPROF_MARKERS];    /* [I] */

    /* The KPROF_RUN_ flags. Each owner has a word of its own, so plain stores will do. */
    kprof_u16 modes_run;   /* [C] since the last reset */
    kprof_u16 frozen;      /* [A] */
    kprof_u16 clock_flags; /* [A] */
    kprof_u16 cpu_flags;   /* [A] */

    kprof_u64 sampled_cycles;  /* [A] how long sampling has been on; see duration.c */
    kprof_u64 cycles_max;      /* [I] */
    kprof_u32 sampling_starts; /* [A] how often sampling has been switched on */
    kprof_u32 cycles_went_back, trace_pauses, images_refused; /* [A] */

    struct kprof_array thread_ticks; /* [I] of struct kprof_thread_slot; the last is for the rest */
    struct kprof_array absences; /* [I] of struct kprof_absences, for each image but the first */

#if KPROF_WITH_MEASURES
    /* [I] throughout. Without measures, the first table begins here. */
    struct kprof_array measures;   /* of struct kprof_measure_slot */
    struct kprof_array bills;      /* of struct kprof_bill_table, for each CPU */
    struct kprof_array histograms; /* of struct kprof_histogram, for each CPU's each measure */
    struct kprof_array key_names;  /* of struct kprof_name */
    struct kprof_array waits;      /* of struct kprof_wait: one for each CPU, and then wait_slots */
    kprof_u32 bill_slots, wait_slots;
    kprof_u32 histogram_bits; /* each doubling of an amount has 2^this buckets */
#endif
};

enum kprof_image_state {
    KPROF_SLOT_FREE,
    KPROF_SLOT_LIVE,
    KPROF_SLOT_REMOVED
};

/* [C] throughout. Recorders read a slot once `state` says that it is live. */
struct kprof_image_slot {
    kprof_u32 state;
    kprof_u32 text_bytes;
    kprof_u64 text_start, load_bias, elsewhere;
    kprof_u64 removed_at;   /* in cycles, if there was a trace */
    kprof_u32 coarse_shift; /* the last bin takes whatever kmupetext adds */
    kprof_u32 build_id_bytes;
    kprof_u8 build_id[KPROF_BUILD_ID_MAX]; /* for a kernel without one, its checksum or zeros */
    char name[KPROF_NAME_MAX + 1];
};

#define KPROF_ABSENCES 4

/* [C] The times, oldest first, at which other code may have lain at a module's addresses. */
struct kprof_absences {
    kprof_u64 from[KPROF_ABSENCES], until[KPROF_ABSENCES]; /* `until` is 0 where there is none */
};

/* [A] throughout. The samples of one thread that have no stack. */
struct kprof_thread_slot {
    struct kprof_count ticks;
    kprof_u32 thread; /* zero until claimed */
    kprof_u32 padding;
};

struct kprof_sample_slot {
    struct kprof_count ticks; /* [A] */
    kprof_u32 key;            /* [A] zero until claimed */
#if KPROF_WITH_TIMING
    kprof_u32 debt; /* [A] hook overhead not yet subtracted, in 16ths of a cycle */
#endif
};

#define KPROF_TICK_COUNTERS (KPROF_TICKS_BAD_CPU + 1)

struct kprof_cpu {
    struct kprof_count counters[KPROF_TICK_COUNTERS]; /* [A] */
    struct kprof_count stacks_dropped;                /* [A] */
    struct kprof_sample_slot samples[];
};

struct kprof_arc_table {
    struct kprof_count dropped, outside; /* [A] */
    union {
        kprof_u8 padding[KPROF_CACHE_LINE - 2 * sizeof(struct kprof_count)];
        uintfptr_t to_samples; /* [I] for timing: from these arcs to their CPU's sample slots */
    };
    struct kprof_arc arcs[]; /* aligned to a cache line */
};

#define KPROF_STACK_SLOTS_MAX 262144
#define KPROF_STACK_IMAGES_MAX 255 /* as a node's image number, it means "no image" */

/* [A] throughout. `link` is zero until the node is whole. */
struct kprof_node {
    struct kprof_count ticks;
    uintfptr_t value; /* an offset, an address, a thread, or the number of a thread's node */
    kprof_u32 link;
};

/* A node's `link` packs these. A thread has its process in place of a parent. */
#define KPROF_LINK(parent, kind, image) \
    ((kprof_u32)(parent) << 13 | (kprof_u32)(kind) << 8 | (image))
#define KPROF_LINK_PARENT(link) ((link) >> 13)
#define KPROF_LINK_KIND(link) ((link) >> 8 & 0x1f)
#define KPROF_LINK_IMAGE(link) ((link)&0xff)

/* The host reads a memory image with either kind of tree. small_stacks.c describes the small one.
 */
#if KPROF_SMALL_STACKS || defined(KPROF_HOSTED)
#define KPROF_READS_SMALL_STACKS 1
#else
#define KPROF_READS_SMALL_STACKS 0
#endif
#define KPROF_SMALL_STACK_SLOTS_MAX 32768

#if KPROF_SMALL_STACKS
typedef kprof_u16 kprof_tree_entry;
#else
typedef kprof_u32 kprof_tree_entry;
#endif

/* stack_slots nodes, and then the entries of a hash index. */
struct kprof_tree {
    kprof_u32 used, padding;
    struct kprof_node nodes[];
};

struct kprof_process_slot {
    kprof_u32 is_ready, id, parent_id, flags;
    char name[KPROF_NAME_MAX + 1];
};

/* ring_layout.h says what `word` holds. */
struct kprof_event {
    kprof_u32 time, word;
};

/*
 * One CPU's state for traces and timing, [A] throughout. The CPU's ring of events ends just below
 * this struct, and its own arc table, if it has one, comes just after. So the hooks reach all three
 * from one address.
 *
 * A *lap* is one pass of the writers through the ring. An *epoch* is the high 32 bits of the time;
 * an event stores only the low 32. The *stamp* is the time at which the interval now being timed
 * began.
 */
struct kprof_timeline {
    union {
        /*
         * The next slot to fill, in bytes from this struct. It is negative, and reaches 0 or more
         * when the lap has no slot left.
         */
        __INTPTR_TYPE__ head;
        kprof_u64 head_room;
    };
    /* XORed into each event's word. Its low bit flips with each lap, which exposes old words. */
    kprof_u32 tag;
    /* Lets a hook check its CPU and the epoch in one comparison; see kprof_timeline_key. */
    kprof_u32 key;
    kprof_u32 laps;
    kprof_u32 thread;
    /*
     * The epoch, the thread and the number of the trace's start that the ring last recorded. When
     * one is out of date, ring.c records the change before the next event.
     */
    kprof_u32 epoch, traced_thread, start;
    kprof_u32 is_timing; /* whether the stamp has been set since timing started */
    struct kprof_count dropped;
    /* The stamp's low half, its high half, and their XOR, which shows that they belong together. */
    kprof_u32 stamp, stamp_high, stamp_check;
    kprof_u32 cpu;
};

struct kprof_name {
    kprof_u32 number;   /* 0 until the text is whole */
    kprof_u32 is_taken; /* nonzero; for a thread's name, it rises with each new text */
    char text[KPROF_LABEL_MAX + 1];
};

/* libgcov keeps the lengths of one function's value lists in this much memory. */
#define KPROF_GCOV_SCRATCH_BYTES 65536

/* One value and how often it was seen, as libgcov reads it. */
struct kprof_value {
    kprof_u64 value, count;
    struct kprof_value *next;
};

#define KPROF_NO_IMAGE 0xffffu

/* A sample or an arc, with its addresses resolved to images. */
struct kprof_entry {
    kprof_u64 count;
    kprof_u32 offset, site_offset;
    kprof_u16 image, site_image;
    kprof_u16 cpu;
    kprof_u8 record; /* KPROF_RECORD_SAMPLES or KPROF_RECORD_ARCS */
    kprof_u8 origin;
};

KPROF_INLINE void *kprof_item(struct kprof_arena *arena, const struct kprof_array *array,
                              unsigned index)
{
    kprof_u32 offset = array->offset + index * array->stride;

    return (char *)arena + offset;
}

KPROF_INLINE kprof_u32 kprof_tree_entries(const struct kprof_arena *arena)
{
    return KPROF_SMALL_STACKS ? (arena->stack_slots * 5 / 8 + 1) * 2 : arena->stack_slots * 2;
}

/*
 * Whether a node of this kind holds its own count, in a small tree. Other trees keep counts in
 * separate nodes.
 */
KPROF_INLINE int kprof_counts_in_frame(kprof_u32 link)
{
    return KPROF_LINK_KIND(link) == KPROF_FRAME_PC || KPROF_LINK_KIND(link) == KPROF_FRAME_FUNCTION;
}

KPROF_INLINE unsigned kprof_cpu_count(const struct kprof_arena *arena)
{
    return KPROF_WITH_CPUS ? arena->cpus.count : 1;
}

KPROF_INLINE unsigned kprof_image_count(const struct kprof_arena *arena)
{
    return KPROF_WITH_MODULES ? KPROF_PEEK(&arena->images_used) : 1;
}

/* The address at that distance from sample_origin. The host may be reading a 32-bit arena. */
KPROF_INLINE uintfptr_t kprof_address_of(const struct kprof_arena *arena, kprof_u32 distance)
{
    uintfptr_t address = (uintfptr_t)arena->sample_origin + distance;

    return sizeof address > 4 && arena->word_bytes == 4 ? (kprof_u32)address : address;
}

KPROF_INLINE struct kprof_image_slot *kprof_image_at(struct kprof_arena *arena, unsigned image)
{
    return kprof_item(arena, &arena->images, KPROF_WITH_MODULES ? image : 0);
}

KPROF_INLINE struct kprof_cpu *kprof_cpu_at(struct kprof_arena *arena, unsigned cpu)
{
    return kprof_item(arena, &arena->cpus, KPROF_WITH_CPUS ? cpu : 0);
}

KPROF_INLINE struct kprof_arc_table *kprof_arc_table_at(struct kprof_arena *arena, unsigned table)
{
    return kprof_item(arena, &arena->arc_tables, table);
}

KPROF_INLINE struct kprof_timeline *kprof_timeline_at(struct kprof_arena *arena, unsigned cpu)
{
    return kprof_item(arena, &arena->timelines, cpu);
}

KPROF_INLINE unsigned kprof_cpu_of_arc_table(const struct kprof_arena *arena, unsigned table)
{
    return arena->arc_tables.count == arena->cpus.count ? table : KPROF_ANY_CPU;
}

KPROF_INLINE struct kprof_count *kprof_coarse_bins(struct kprof_arena *arena, unsigned cpu,
                                                   unsigned image)
{
    struct kprof_count *bins = kprof_item(arena, &arena->coarse, KPROF_WITH_CPUS ? cpu : 0);

    return bins + (KPROF_WITH_MODULES ? (kprof_size)image * arena->coarse_bins : 0);
}

KPROF_INLINE struct kprof_count *kprof_coarse_bin(struct kprof_arena *arena, unsigned cpu,
                                                  unsigned image, kprof_u32 offset)
{
    kprof_u32 bin = offset >> kprof_image_at(arena, image)->coarse_shift;

    return kprof_coarse_bins(arena, cpu, image) +
           (bin < arena->coarse_bins ? bin : arena->coarse_bins - 1);
}

#endif

/* The one model that every reader fills and every writer reads. Addresses are link addresses. */
#ifndef PROFILE_H
#define PROFILE_H

#include <kprof/format.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "input_limits.h"
#include "measure.h"
#include "memory.h"
#include "run.h"

#define ALL_CPUS UINT32_MAX
#define KERNEL_IMAGE 0
#define NO_IMAGE UINT32_MAX
#define NO_PROCESS UINT32_MAX
#define OTHER_PROCESSES (UINT32_MAX - 1)
#define NO_FRAME 0
#define TIME_MEASURE 0
#define NO_MEASURE UINT32_MAX

/* Of a stretch of a kernel's code. */
struct checksum {
    uint64_t address;
    uint32_t bytes, value; /* no bytes if there is none */
};

struct image {
    char *name;
    uint8_t build_id[KPROF_BUILD_ID_MAX];
    unsigned build_id_bytes;
    struct checksum checksum;
    uint64_t start, bytes, load_bias;
    bool removed, is_user;
    uint64_t markers[KPROF_MARKERS]; /* 0 where there is none */
};

/* An amount of one measure, at one place or under one stack. */
struct sample {
    uint32_t measure;
    uint32_t cpu, image; /* NO_IMAGE only for one that has a stack */
    uint64_t address;
    uint32_t coarse_bytes; /* 0 for an exact PC */
    bool is_bin;           /* the range is a narrow one from a gmon.out */
    uint16_t slice;        /* see struct slicing */
    uint32_t frame;        /* the innermost of its stack, or NO_FRAME */
    uint32_t process;      /* these two only with a stack */
    uint64_t thread;
    uint64_t key; /* 0 unless its measure has keys */
    uint64_t amount;
    struct bills bills; /* zeroed unless its measure is billed */
};

/* So many bills of a measure had an amount from `least` to `most`. */
struct bucket {
    uint32_t measure;
    uint64_t least, most, count;
};

/* Frames are numbered from 1, parents first. The outermost has NO_FRAME for a parent. */
struct frame {
    uint32_t parent, kind, image;
    uint64_t address;
};

/* Or, with KPROF_PROCESS_IS_THREAD, a thread alone. Its name may be empty. */
struct process {
    char *name;
    uint64_t id, parent_id;
    uint32_t flags;
    uint64_t unstacked; /* a thread's share of the samples that have no stack */
};

/* How often a basic block ran. */
struct block {
    uint32_t image;
    uint64_t address, runs;
};

/* Both addresses lie inside a call instruction: the caller's, and that of the callee's hook. */
struct arc {
    uint32_t cpu, origin, site_image, image;
    uint64_t site, callee, calls;
};

/* Those up to KPROF_TICKS_BAD_CPU are amounts of TIME_MEASURE that have no address. */
struct counter {
    uint16_t cpu, slice;
    uint32_t id;
    uint64_t value;
};

#define SLICES_MAX 500

/* When a stream's amounts were counted. Slice N, from 1, lies between bounds N - 1 and N. */
struct slicing {
    uint64_t cycles_hz, origin; /* the origin is what --from counts from */
    VECTOR(uint64_t) bounds;    /* in cycles; none if the amounts have no times */
};

struct target {
    unsigned machine, word_bytes;
    bool big_endian;
};

/* A dump's bytes: all in memory, or if `read_at` is set, in a file. */
struct dump_source {
    uint64_t start, length;
    uint64_t lost_lines; /* of the console log that it came from */
    const uint8_t *bytes;
    bool (*read_at)(int fd, uint64_t offset, uint8_t *to, size_t bytes); /* all, or sets errno */
    int fd;
};

/* Where the dump's numbers for images lead. Equal images share one place in the profile. */
struct image_slot {
    bool known;
    uint32_t index;
    uint64_t start, bytes, load_bias;
};

/* Bytes of a dump that hold nothing but one CPU's EVENTS records. */
struct extent {
    uint32_t cpu;
    uint64_t offset, end;
};

struct name {
    uint64_t number;
    char text[KPROF_LABEL_MAX + 1];
};
typedef VECTOR(struct name) name_list;

/* The trace of one dump. Its events stay in the source, which must outlive it; see events.h. */
struct recording {
    struct dump_source source;
    uint64_t cycle_hz;
    bool has_gap; /* so calls in an unknown image are not malformed, but in no image */
    VECTOR(struct image_slot) slots;
    VECTOR(struct extent) extents;
    VECTOR(struct counter) counters; /* of the events that its rings dropped or overwrote */
    name_list labels, threads;
};

typedef VECTOR(uint32_t) word_list;

/* One object file's coverage counters from one run, unchecked. */
struct gcda {
    uint64_t number; /* in its dump */
    uint32_t run;
    bool has_path; /* the whole of it */
    char *path;
    word_list words;
};

/* What is known to be missing. It stays with a profile through sums and `kprof merge`. */
struct damage {
    uint64_t inputs;                     /* that were damaged; 0 for a complete profile */
    uint64_t cut_inputs;                 /* of those, the ones that lack an unknown amount */
    uint64_t lost_records, kept_records; /* of those inputs */
    uint64_t lost_lines, unreadable_bytes;
};

struct profile {
    struct damage damage;
    struct target target;
    uint32_t cpus, mode;
    struct run run;
    struct slicing slicing;
    VECTOR(struct measure) measures; /* TIME_MEASURE is always there, even with no amounts */
    VECTOR(struct image) images;
    VECTOR(struct sample) samples;
    VECTOR(struct bucket) buckets;
    name_list key_names; /* sorted; a named object's key is a hash of the name, so namesakes sum */
    VECTOR(struct arc) arcs;
    VECTOR(struct counter) counters;
    VECTOR(struct frame) frames;
    VECTOR(struct process) processes;
    VECTOR(struct block) blocks;
    VECTOR(struct recording) recordings;
    VECTOR(struct gcda) gcdas;
    VECTOR(char *) remarks; /* a reader's sentences on what its file cannot tell; not stored */
};

enum read_result {
    READ_COMPLETE,
    READ_DAMAGED, /* the profile holds what was intact */
    READ_FAILED,
    READ_REFUSED /* it is of a newer version, or beyond a limit */
};

/* Fills a zeroed profile. Unless the result is complete, *problem is a message to free. */
enum read_result profile_read_dump(struct profile *profile, const uint8_t *bytes, size_t length,
                                   char **problem);

enum read_result profile_read_source(struct profile *profile, const struct dump_source *source,
                                     char **problem);

/* Likewise. The file does not name its word size, so `target` is tried first unless it is zero. */
enum read_result profile_read_gmon(struct profile *profile, const uint8_t *bytes, size_t length,
                                   struct target target, char **problem);
bool is_gmon(const uint8_t *bytes, size_t length);

/* Adds `part` to `sum`, which may be zeroed. Returns null, or a message to free. */
char *profile_add(struct profile *sum, const struct profile *part);

/* Its recordings read from the same sources. */
struct profile profile_copy(const struct profile *profile);

/* By name and build ID. Without build IDs, unless a checksum or a marker shows otherwise. */
bool is_same_image(const struct image *a, const struct image *b);

/* Returns null, or why the profile does not fit the format, as one with a trace does not. */
const char *profile_write_dump(FILE *file, const struct profile *profile);

static inline const struct frame *frame_at(const struct profile *profile, uint32_t number)
{
    return &profile->frames.items[number - 1];
}

/* Whether its whole stack is one marker, which tells only where it came from. */
static inline bool is_at_origin(const struct profile *profile, const struct sample *sample)
{
    return sample->frame && frame_at(profile, sample->frame)->kind == KPROF_FRAME_MARKER &&
           !frame_at(profile, sample->frame)->parent;
}

static inline bool is_unplaced(const struct profile *profile, const struct sample *sample)
{
    return is_at_origin(profile, sample) && sample->address == KPROF_FROM_UNPLACED;
}

static inline const struct measure *time_measure(const struct profile *profile)
{
    return &profile->measures.items[TIME_MEASURE];
}

/* Its index, or NO_MEASURE. */
uint32_t find_measure(const struct profile *profile, const char *name);

/* Null if the key stands for no name. */
const char *find_key_name(const struct profile *profile, uint64_t key);
void sort_key_names(struct profile *profile); /* and drop the repeats */

/* A trace's measures have none until it is replayed. */
bool has_amounts(const struct profile *profile, uint32_t measure);

/* The counter that a sample would have gone to without its stack, or KPROF_COUNTERS for none. */
enum kprof_counter sample_counter(const struct profile *profile, const struct sample *sample);

/* Takes over the text. One that the profile has already is dropped. */
void add_remark(struct profile *profile, char *text);

void damage_add(struct damage *sum, const struct damage *part);
char *describe_damage(const struct damage *damage); /* a phrase, to free */

/* What ITEMS_MAX limits. */
size_t profile_items(const struct profile *profile);

void profile_free(struct profile *profile);
void recording_free(struct recording *recording);

/* The sum for one CPU, or for ALL_CPUS. */
uint64_t profile_counter(const struct profile *profile, uint32_t cpu, enum kprof_counter id);

static inline bool is_on_cpu(uint32_t cpu, uint32_t wanted)
{
    return wanted == ALL_CPUS || cpu == wanted;
}

/* Counts stop at the top rather than wrap. */
static inline uint64_t add_counts(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

static inline void add_bills(struct bills *sum, struct bills part)
{
    sum->count = add_counts(sum->count, part.count);
    sum->max = part.max > sum->max ? part.max : sum->max;
}

/* Bills of nothing still count. */
static inline bool is_empty(const struct sample *sample)
{
    return !sample->amount && !sample->bills.count;
}

/* count * multiplier / divisor, rounded, and stopping at the top. */
uint64_t scale_count(uint64_t count, uint32_t multiplier, uint64_t divisor);

/* What a nonzero counter means and what to do about it, after the number. Null if it is no loss. */
const char *loss_explanation(enum kprof_counter id);
extern const char coarse_explanation[], cut_explanation[], merged_explanation[];

#endif

/* The one model that every reader fills and every writer reads. Addresses are link addresses. */
#ifndef PROFILE_H
#define PROFILE_H

#include <kprof/format.h>
#include <stdbool.h>
#include <stdint.h>

#include "memory.h"

#define ALL_CPUS UINT32_MAX
#define KERNEL_IMAGE 0

struct image {
    char *name;
    uint8_t build_id[KPROF_BUILD_ID_MAX];
    unsigned build_id_bytes;
    uint64_t start, bytes, load_bias;
    bool removed;
    uint64_t markers[KPROF_MARKERS]; /* 0 where there is none */
};

struct sample {
    uint32_t cpu, image;
    uint64_t address;
    uint32_t coarse_bytes; /* 0 for an exact PC */
    uint64_t ticks;
};

/* Both addresses lie inside a call instruction: the caller's, and that of the callee's hook. */
struct arc {
    uint32_t cpu, origin, site_image, image;
    uint64_t site, callee, calls;
};

struct counter {
    uint32_t cpu, id;
    uint64_t value;
};

struct target {
    unsigned machine, word_bytes;
    bool big_endian;
};

struct profile {
    struct target target;
    uint32_t cpus, mode, rate_hz;
    VECTOR(struct image) images;
    VECTOR(struct sample) samples;
    VECTOR(struct arc) arcs;
    VECTOR(struct counter) counters;
};

enum read_result {
    READ_COMPLETE,
    READ_DAMAGED, /* the profile holds what was intact */
    READ_FAILED
};

/* Fills a zeroed profile. Unless the result is complete, *problem is a message to free. */
enum read_result profile_read_dump(struct profile *profile, const uint8_t *bytes, size_t length,
                                   char **problem);

void profile_free(struct profile *profile);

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

/* What a nonzero counter means and what to do about it, after the number. Null if it is no loss. */
const char *loss_explanation(enum kprof_counter id);
extern const char coarse_explanation[];

#endif

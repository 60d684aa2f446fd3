/* The framing of a dump. */
#ifndef DUMP_H
#define DUMP_H

#include "profile.h"

#define DUMP_HEADER_BYTES (KPROF_DUMP_MAGIC_BYTES + 2)

bool is_dump(const uint8_t *bytes, size_t length);
uint32_t dump_checksum(const uint8_t *bytes, size_t length);

/* Where the dump's numbers for images lead. Equal images share one place in the profile. */
struct image_slot {
    bool known;
    uint32_t index;
    uint64_t start, bytes, load_bias;
};

/* Stacks as the records give them: in any order, and referring ahead. */
struct raw_stack {
    uint32_t cpu, frame;
    uint64_t ticks;
};

struct raw_frame {
    uint32_t cpu, number, parent, kind, image;
    uint32_t resolved; /* its number in the profile, once it has one */
    uint64_t value;
};

struct raw_process {
    uint32_t number;
    struct process process;
};

struct raw_stacks {
    VECTOR(struct raw_stack) counts;
    VECTOR(struct raw_frame) frames;
    VECTOR(struct raw_process) processes;
};

#define STACK_DEPTH_MAX 4096

/* Moves them into the profile, and frees them. Returns false if any stack had to be left out. */
bool resolve_stacks(struct profile *profile, struct raw_stacks *raw,
                    const struct image_slot *slots);

#endif

/* A function's bytes as people read them: instructions, the data between, and where each leads. */
#ifndef TRANSCRIPT_H
#define TRANSCRIPT_H

#include "disassemble.h"

struct code_line {
    uint64_t address;
    unsigned bytes;
    char *text; /* printable. It leaves the naming of `target` and `linked_name` to the caller. */
    bool is_data;
    bool has_target; /* which has a symbol */
    uint64_t target;
    const char *linked_name; /* in a relocatable file, what a loader will fill in; or null */
};

struct transcript {
    VECTOR(struct code_line) lines; /* in order, with no gap */
    char *problem;                  /* why instructions are missing, and the remedy; or null */
};

/* What objdump said of a stretch with many functions, which spares running it for each. */
struct read_ahead {
    instruction_list instructions;
    enum code_mode mode;
};

/* By the target's objdump if there is one, and else by Capstone. `ahead` may be null. */
struct transcript transcribe(const struct elf_image *elf, uint64_t address, uint64_t bytes,
                             const struct read_ahead *ahead);
void transcript_free(struct transcript *transcript);

#endif

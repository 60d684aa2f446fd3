/* What all parts of the plugin share. */
#ifndef STATE_H
#define STATE_H

#include "../../userland/kprof/base/map.h"
#include "api.h"
#include "tables.h"

#define PAGE_BYTES 4096
#define CACHED_PAGES 64

/* Where a thread is. It travels with the thread's return addresses, through memory. */
struct context {
    uint32_t node;
    uint32_t trap; /* the number of the innermost that has not returned; see traps.c */
};

/* What a thread has loaded from slots, and has yet to use. */
struct loads {
    bool has_return;        /* a return address of another context, or of none */
    bool has_registers;     /* those that a handler saved */
    struct context context; /* of the first */
    uint32_t trap;          /* of the second, or 0 if we never saw them saved */
};

/* All that is needed to go on from a block that has run. */
struct stop {
    struct cell *cell;
    unsigned started; /* of its instructions; the last of them may have faulted */
    uint32_t trap;
    struct loads loads;
};

/* Where the next block is counted. */
struct step {
    struct context context;
    enum arrival arrival;
    bool is_repeatable; /* the same block after the same cell always leads there */
};

struct cpu {
    struct cell *cell;  /* of the block that is running */
    uint64_t *progress; /* how many of that block's marks it has passed, plus DETOUR */
    uint64_t own_progress;
    uint32_t trap;
    struct loads loads;
    const struct cell *loading_cell; /* with the next, which run of a block last loaded */
    uint64_t loading_run;
    uint64_t replayed; /* the address of an instruction that QEMU has just run on its own */
    uint16_t number;
    struct map cells;
    struct {
        uint64_t number;
        struct context *slots;
    } pages[CACHED_PAGES];
} __attribute__((aligned(64)));

/* Added to a CPU's progress, it keeps the next block off the fast path. */
#define DETOUR (1u << 16)

extern struct tables *tables;
extern struct cpu *cpus;

/* One lock guards all that CPUs share. It may be taken again by its holder. */
void make_lock(void);
void lock_tables(void);
void unlock_tables(void);

static inline struct block_of_code *block_of(const struct cell *cell)
{
    return &tables->blocks[cell->block];
}

static inline uint32_t number_of(const struct block_of_code *block)
{
    return (uint32_t)(block - tables->blocks);
}

static inline const struct node *base_of(uint32_t node)
{
    return &tables->nodes[tables->nodes[node].base];
}

/* Whether code under that node is a handler's own, and no callee's. */
static inline bool is_handler(uint32_t node)
{
    return base_of(node)->kind >= NODE_INTERRUPT && base_of(node)->kind <= NODE_SYSCALL;
}

static inline uint32_t family_of(uint32_t function)
{
    return tables->functions[function].family;
}

#endif

/*
 * The memory that `kprof record` shares with its plugin. kprof describes the guest's ELF files in
 * it, the plugin counts in it, and kprof reads it once QEMU has ended, however that came about.
 * It is large, but only what is used takes memory. Entries are numbered from 1, and 0 is none.
 */
#ifndef TABLES_H
#define TABLES_H

#include "../../userland/instructions/effect.h"

#define GUEST_IMAGES_MAX 127
#define NO_GUEST_IMAGE GUEST_IMAGES_MAX
#define GUEST_SECTIONS_MAX 4096
#define GUEST_CODE_MAX (1u << 28)
#define GUEST_FUNCTIONS_MAX (1u << 21)
#define TRIGGERS_MAX 64
#define BLOCKS_MAX (1u << 22)
#define INSTRUCTIONS_MAX (1u << 25)
#define NODES_MAX (1u << 22)
#define CELLS_MAX (1u << 23)

/* Stacks are cut past this depth, and once they hold this many pairs of a stack and a PC. */
#define RECORDED_DEPTH_MAX 1024
#define RECORDED_PLACES_MAX 2000000
#define FRAMES_PER_PLACE 32 /* so many frames count as one more pair */

struct guest_section {
    uint64_t address, bytes;
    uint32_t code; /* where its bytes are in `code` */
    uint32_t image;
};

/* Each image's are in the order of their addresses, as are its changes of mode. */
struct guest_function {
    uint64_t address, bytes;
    uint32_t family; /* equal for a function, its cold part and its labels */
    uint8_t origin;  /* of traps that enter it, by the ELF file: 0 for none, unknown for several */
    bool is_stub;    /* it lies between the kernel's markers */
    bool is_entry;   /* a jump to it is a tail call */
    bool calls_inward; /* the plugin has seen it call into its own middle, as a retpoline does */
};

struct guest_mode {
    uint64_t address;
    enum code_mode mode;
};

struct guest_image {
    uint32_t first_function, functions, first_mode, modes;
};

struct trigger {
    uint64_t address;
    uint32_t image;
    bool is_end;
};

struct guest_instruction {
    uint16_t offset;
    bool may_fault;
};

/* Straight code, as QEMU translated it. Blocks may overlap. */
struct block_of_code {
    uint64_t address; /* the link address, if it is in an image */
    uint64_t ran_at;
    struct effect effect;       /* of its last instruction; the target is a link address too */
    uint32_t first_instruction; /* one more follows the last, and has the block's length */
    uint32_t function, last_function;
    uint16_t count;
    uint16_t marks; /* how many of its instructions follow one that may fault */
    uint8_t image;
    bool is_entry, is_thumb, is_syscall, raises_trap;
    bool may_end_early; /* QEMU 7.2 lists an x86 instruction that crosses a page, and leaves it out
                         */
    /* Learnt as the guest runs. Any CPU may set these. */
    _Atomic bool is_vector, is_reset, takes_faults;
    _Atomic uint8_t origin; /* of the traps that came to it, where a vector has one kind; or 0 */
};

enum node_kind {
    NODE_START,   /* the root of a thread's stack; `site` is its first block's number, if any */
    NODE_UNKNOWN, /* likewise, but it has callers that were not seen */
    NODE_INTERRUPT,
    NODE_TRAP,
    NODE_SYSCALL, /* from user mode */
    NODE_CALL,
    NODE_TAIL_CALL,
    NODE_LAST, /* a call at the limit, whose return is still checked */
    NODE_DEEP  /* all calls beyond that */
};

/* A call stack: its parent's, and one more call. */
struct node {
    uint64_t site, return_address;
    uint32_t parent;
    uint32_t base;   /* itself, or what lies below its tail calls */
    uint32_t family; /* of the function at the site */
    uint16_t depth;
    uint8_t kind, image;
    bool is_user;
};

enum arrival {
    ARRIVE_PLAINLY,
    ARRIVE_BY_CALL,
    ARRIVE_BY_POINTER,
    ARRIVE_BY_RETURN,
    ARRIVE_UNMATCHED, /* by a return that matches no call */
    ARRIVE_FROM_NOWHERE,
    ARRIVE_BY_GUESS, /* back from a trap, where several threads may have been waiting */
    ARRIVE_BY_SYSCALL,
    ARRIVE_BY_TRAP,
    ARRIVE_BY_INTERRUPT,
    /* These count only the instructions from `first` to `end`. */
    PART_RAN,
    PART_SKIPPED /* they are in another cell's count, and did not run */
};

/* How often one CPU came to one block in one way, under one stack. It fills a cache line. */
struct cell {
    struct link {
        const struct block_of_code *block;
        struct cell *cell;
    } next[2]; /* the plugin's own: where it lately went from here */
    uint64_t runs;
    uint32_t node, block;
    union {
        uint32_t caller; /* the block that ends with the call */
        struct {
            uint16_t first, end;
        };
    };
    uint32_t callee; /* the node that its own call leads to, once that is known */
    uint16_t marks, cpu;
    uint8_t arrival;
} __attribute__((aligned(64)));

enum recording_state {
    STATE_WAITING, /* for --from */
    STATE_COUNTING,
    STATE_ENDED,
    STATE_FULL /* it ended because a table was */
};

struct tables {
    /* kprof writes these. */
    uint64_t own_bytes; /* which tell a plugin of another release */
    struct target target;
    bool is_flat, has_no_mmu;
    uint32_t section_count, trigger_count;
    struct trigger triggers[TRIGGERS_MAX];
    struct guest_image images[GUEST_IMAGES_MAX];
    struct guest_section sections[GUEST_SECTIONS_MAX];
    struct guest_function functions[GUEST_FUNCTIONS_MAX];
    struct guest_mode modes[GUEST_FUNCTIONS_MAX];
    uint8_t code[GUEST_CODE_MAX];

    /* The plugin writes these. */
    int32_t qemu_process;
    uint32_t cpus;
    enum recording_state state;
    bool confuses_cpus;      /* see qemu_check_cpu_numbers */
    bool has_other_code;     /* at the kernel's addresses */
    bool has_many_stacks;    /* so some were cut */
    bool has_counts_in_qemu; /* which are lost if it is killed */
    uint32_t block_count, instruction_count, node_count, cell_count;
    struct block_of_code blocks[BLOCKS_MAX];
    struct guest_instruction instructions[INSTRUCTIONS_MAX];
    struct node nodes[NODES_MAX];
    struct cell cells[CELLS_MAX];
    uint64_t kept[CELLS_MAX]; /* to add to a cell's runs while counting, and in their place after */
};

static inline const struct guest_instruction *instructions_of(const struct tables *tables,
                                                              const struct block_of_code *block)
{
    return &tables->instructions[block->first_instruction];
}

/* The index may be the block's count, for its end. */
static inline uint64_t address_in(const struct tables *tables, const struct block_of_code *block,
                                  unsigned index)
{
    return block->address + instructions_of(tables, block)[index].offset;
}

#endif

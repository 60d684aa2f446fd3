/*
 * What registers and the stack hold, as far as a function's own code shows: each value in terms of
 * what the function was entered with. A file for each CPU applies one instruction to that.
 */
#ifndef MACHINE_H
#define MACHINE_H

#include "../elf/elf_image.h"

#define MACHINE_REGISTERS 34
#define MACHINE_SLOTS 8
#define NO_REGISTER 0xffu
#define MOVED_ON 1 /* added to a return address: it has become that of a later instruction */

enum value_kind {
    VALUE_UNKNOWN,
    VALUE_CONSTANT, /* `offset` is its low 32 bits */
    VALUE_ENTRY,    /* what register `name` held at the entry, plus `offset` */
    VALUE_STACKED,  /* the word that lay `offset` bytes above the stack pointer at the entry */
    VALUE_ALIGNED   /* a stack address that was rounded, plus `offset`; `name` tells which */
};

struct value {
    uint8_t kind, name;
    int32_t offset;
};

/* Only the words of the stack that may help to find a caller are kept. */
struct machine {
    struct value registers[MACHINE_REGISTERS];
    struct {
        struct value where, what; /* `where` is unknown in a free slot */
    } slots[MACHINE_SLOTS];
};

struct step;

/* How a CPU calls. Registers go by the numbers of its instructions. */
struct convention {
    void (*simulate)(struct step *step);
    unsigned word_bytes;
    uint8_t sp, fp;
    uint8_t links[2]; /* as in struct kprof_registers; without the first, a call pushes */
    uint64_t
        other_returns;     /* a bit for the register in which a helper may get its return address */
    uint16_t stacked;      /* by an exception, so that the unwind table may name them too */
    uint64_t preserved;    /* by a callee: a bit for each register */
    int record;            /* a frame's record lies this many words from the frame pointer */
    bool has_short_leaves; /* whose record is only the next frame pointer, just below their own */
    bool has_back_chain;   /* so the stack pointer is the frame pointer */
    uint8_t dwarf_sp, dwarf_fp, dwarf_second_link;
};

/* One instruction. `simulate` changes the machine, but for a call not by the return address. */
struct step {
    const struct convention *convention;
    struct code_place at;
    struct machine *machine;
    struct x86_decoder **decoder; /* opened when first needed */

    struct effect effect;     /* given; `bytes` becomes 0 for what cannot be followed */
    struct value destination; /* of a return, or of a jump through a register */
    uint8_t link;             /* the register in which a call leaves its return address */
    uint8_t elses; /* of the instructions that it guards, those with the other condition */
    bool is_padding, is_switch;
    bool is_trap; /* as for a failed check, so it may be the end of its path */
};

void simulate_x86(struct step *step);
void simulate_powerpc(struct step *step);
void simulate_riscv(struct step *step);
void simulate_thumb(struct step *step);
void simulate_aarch64(struct step *step);
void x86_decoder_close(struct x86_decoder *decoder); /* which may be null */

#define UNKNOWN ((struct value){0})

static inline struct value constant(uint64_t number)
{
    return (struct value){VALUE_CONSTANT, .offset = (int32_t)(uint32_t)number};
}

static inline struct value at_entry(unsigned name)
{
    return (struct value){VALUE_ENTRY, .name = (uint8_t)name};
}

/* An unknown value is the same as no other. */
static inline bool is_same(struct value a, struct value b)
{
    return a.kind && a.kind == b.kind && a.name == b.name && a.offset == b.offset;
}

/* Whether their distance is known. */
static inline bool is_comparable(struct value a, struct value b)
{
    return a.kind && a.kind != VALUE_STACKED && a.kind == b.kind && a.name == b.name;
}

static inline struct value value_of(const struct step *step, unsigned name)
{
    return step->machine->registers[name];
}

struct value plus(struct value value, uint64_t amount);
struct value sum_of(struct value a, struct value b);
struct value difference_of(struct value a, struct value b);

/* A constant with its bits under `mask` replaced, or shifted left. */
struct value with_bits(struct value value, uint32_t mask, uint32_t bits);
struct value shifted(struct value value, unsigned places);

/* What clearing the low bits of a stack address gives, at this step. */
struct value rounded(const struct step *step, struct value value);

struct machine machine_at_entry(void);
struct value return_address_at_entry(const struct convention *convention);

void machine_set(const struct convention *convention, struct machine *machine, unsigned name,
                 struct value value);
struct value machine_load(const struct convention *convention, const struct machine *machine,
                          struct value where);
void machine_store(const struct convention *convention, struct machine *machine, struct value where,
                   struct value what);

/* Keeps what both know. Returns whether `into` has changed. */
bool machine_meet(const struct convention *convention, struct machine *into,
                  const struct machine *other);

/* The same for a step's machine. A load from a constant address reads the code. */
void set_register(struct step *step, unsigned name, struct value value);
struct value load_word(const struct step *step, struct value where);
void store_word(struct step *step, struct value where, struct value what);

#endif

/* Many idle loops halt with interrupts masked, and then unmask. This tells those from work. */
#ifndef IDLING_H
#define IDLING_H

#include "program.h"

/* What may have happened last, of the things that concern interrupts. These are bits. */
enum past {
    PAST_WORK = 1, /* the mask was written */
    PAST_HALT = 2,
    PAST_ENTRY = 4 /* nothing since the function began, so its caller knows */
};

/* Zeroed but for `program`. */
struct idling {
    struct program *program;
    uint8_t **pasts; /* by symbol, then by instruction; the last is that of its returns */
};

void idling_free(struct idling *idling);

/* Just before an instruction of the function's listing. */
unsigned past_before(struct idling *idling, const struct symbol *function,
                     const struct instruction *instruction);

/* When the function returns. */
unsigned past_after(struct idling *idling, const struct symbol *function);

/* Before the calls of it, each of which counts as a halt if it may follow one. Scans all code. */
unsigned past_of_callers(struct idling *idling, const struct symbol *function);

#endif

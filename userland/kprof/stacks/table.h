/* Packs the rules of a whole program into the table that its kernel unwinds by. */
#ifndef STACKS_TABLE_H
#define STACKS_TABLE_H

#include "rulebook.h"

struct unwind_table {
    word_list words;        /* in the host's byte order */
    function_list doubtful; /* those with a call from which no caller can be found */
};

/* Fills a zeroed table that is to lie at an address. Returns null, or the problem. */
const char *make_unwind_table(struct unwind_table *table, const struct elf_image *elf,
                              uint64_t address);

#endif

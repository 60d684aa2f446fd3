/*
 * A unit's line table, by sequences: runs of code that the linker placed or dropped as one. libdw
 * sorts all rows together, after which those of dropped code cannot be told from the others.
 */
#ifndef LINE_PROGRAM_H
#define LINE_PROGRAM_H

#include "../../profile/memory.h"
#include "sections.h"

struct line_row {
    uint64_t address;
    uint32_t file, line;
};

struct sequence {
    uint64_t start, end;
    size_t first, count;  /* of the rows, which have one for each address */
    struct line_row head; /* the first that the program gave, though another may replace it */
};

struct line_table {
    VECTOR(struct line_row) rows;
    VECTOR(struct sequence) sequences;
};

/* From that offset in .debug_line. On failure, it keeps the sequences that were whole. */
bool read_line_program(struct line_table *table, struct cursor section, uint64_t offset);

/* The address must lie in the sequence. */
const struct line_row *line_row_at(const struct line_table *table, const struct sequence *sequence,
                                   uint64_t address);

#endif

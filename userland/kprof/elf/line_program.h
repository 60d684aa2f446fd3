/*
 * A unit's line table, by sequences: runs of code that the linker placed or dropped as one. libdw
 * sorts all rows together, after which those of dropped code cannot be told from the others.
 */
#ifndef LINE_PROGRAM_H
#define LINE_PROGRAM_H

#include "line_files.h"

struct line_row {
    uint64_t address;
    uint32_t file, line;
};

/* Rows are many, so only some are kept. The program runs on from one of them to find the rest. */
struct bookmark {
    struct line_row row;
    uint64_t offset; /* in the program, just after that row */
};

struct sequence {
    uint64_t start, end;
    size_t first, count; /* of the bookmarks */
    struct line_row head;
};

struct line_table {
    struct cursor program, operand_counts;
    unsigned step_bytes, line_range, opcode_base;
    int line_base;
    VECTOR(struct bookmark) bookmarks;
    VECTOR(struct sequence) sequences;
    struct line_files files;
};

/* From that offset in .debug_line. On failure, it keeps the sequences that were whole. */
bool read_line_table(struct line_table *table, const struct line_sections *sections,
                     uint64_t offset, const char *built_in);
void free_line_table(struct line_table *table);

/* The address must lie in the sequence. */
struct line_row line_row_at(const struct line_table *table, const struct sequence *sequence,
                            uint64_t address);

#endif

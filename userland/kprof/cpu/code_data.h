/* Literal pools and jump tables: the data that lie between instructions. */
#ifndef CODE_DATA_H
#define CODE_DATA_H

#include "transcript.h"

/* The item at `address` of the data from `start` to `end`. Its target is only a candidate. */
struct code_line data_line(const struct elf_image *elf, uint64_t start, uint64_t address,
                           uint64_t end);

#endif

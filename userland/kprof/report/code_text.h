/* Source lines and instructions as text that is safe to print. Each result is to free. */
#ifndef CODE_TEXT_H
#define CODE_TEXT_H

#include "../cpu/transcript.h"
#include "../elf/namesakes.h"

/* Where the file is that the code at an address calls `path`; null if it is not there. */
char *find_source(const struct elf_image *elf, uint64_t address, const char *path);

/* Reads on from line *at to a later one. Null if the file, which may be null, ends before it. */
char *read_source_line(FILE *source, unsigned *at, unsigned line);

/* Its target is called as in the reports, whether or not that is in the profile. */
char *describe_instruction(struct namesakes *namesakes, const struct code_line *line);

#endif

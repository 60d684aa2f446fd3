/* Fits a histogram's bins to the code that they stand for. */
#ifndef BINS_H
#define BINS_H

#include "../elf/elf_image.h"

/*
 * OpenOCD writes 32-bit addresses for any CPU, and old versions one byte order. If none of the ELF
 * files is of the gmon.out's kind, makes the profile that of one which holds its addresses.
 */
void fit_probe_samples(struct profile *profile, const struct dump_source *gmon,
                       struct elf_image *const *elves, size_t count);

/* Cuts each bin down to the instructions that can begin in it. `elves` has one for each image. */
void trim_bins(struct profile *profile, struct elf_image *const *elves);

/* False for data among the code, and between functions. The symbols must be loaded. */
bool holds_code(const struct elf_image *elf, uint64_t address);

#endif

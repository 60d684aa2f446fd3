/* What shows whether an ELF file is that of a kernel with no build ID. */
#ifndef IDENTITY_H
#define IDENTITY_H

#include "../elf/elf_image.h"

/* From worst to best. */
enum likeness {
    LIKE_ANOTHER_BUILD,
    LIKE_DOUBTFUL,
    LIKE_UNKNOWN,
    LIKE_THE_SAME
};

/* For the first two, *reason says what differs. */
enum likeness compare_build(const struct elf_image *elf, const struct image *image,
                            const char **reason);

#endif

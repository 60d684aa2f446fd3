/* GCC's .gcda format, as words. */
#ifndef GCDA_H
#define GCDA_H

#include "../../profile/profile.h"

/* The magic, the version, the stamp that the .gcno file shares, and a checksum. */
enum {
    GCDA_MAGIC,
    GCDA_VERSION,
    GCDA_STAMP,
    GCDA_HEADER_WORDS = 4
};

/* These three return null, or a message to free. */
char *gcda_check_version(const word_list *file);

/* Also raises *largest to the largest edge count. */
char *gcda_check(const word_list *file, uint64_t *largest);

/* Both have been checked. The counters merge as libgcov would merge them. */
char *gcda_add(word_list *sum, const word_list *part);

/* Adds the summary that -fprofile-use needs. */
void gcda_write(FILE *file, const word_list *words, bool big_endian, uint32_t runs,
                uint64_t sum_of_largest);

#endif

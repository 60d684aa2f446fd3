/* A temporary dump: in memory while it is small, and then in a file that has no name. */
#ifndef SPOOL_H
#define SPOOL_H

#include "../../profile/profile.h"

#define HELD_BYTES_MAX (1u << 18) /* a smaller dump is held, and needs no descriptor */

struct spool {
    FILE *file; /* write here; the spool must not move meanwhile */
    struct dump_source source;
    uint8_t *held;
    char *problem;
};

void spool_open(struct spool *spool);

/* Fills in a source to close, even on failure. Returns null, or a message to free. */
char *spool_close(struct spool *spool, struct dump_source *source);

/* A dump_source's `read_at`. */
bool read_file_at(int fd, uint64_t offset, uint8_t *to, size_t bytes);

#endif

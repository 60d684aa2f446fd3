/* Output files on a POSIX host, which unlike a newlib system has links, modes and signals. */
#ifndef HOST_OUTPUT_H
#define HOST_OUTPUT_H

#include "output.h"

/*
 * As output_open, for one file at a time, but returns null or the problem. It follows symbolic
 * links, keeps an earlier file's mode and owner, and removes the temporary file however the program
 * ends, short of SIGKILL. It never replaces an ELF file or a write-protected one.
 */
const char *host_output_open(struct output *output, const char *path, unsigned mode);

/* Whether writing there would replace a regular file. /dev/stdout and the like never do. */
bool would_replace(const char *path);

bool is_same_file(const char *path, const char *other);

#endif

/* Turns the arenas in a core file or a RAM image into dumps. */
#ifndef MEMORY_IMAGE_H
#define MEMORY_IMAGE_H

#include "source_file.h"

/*
 * Searches the regular file `fd`. Returns whether it holds an arena; if so, the input's source is
 * the chosen one's dump, unless there is a problem. Either way, *problem may be a message to free.
 */
bool read_memory_image(struct input_file *input, int fd, size_t length, size_t wanted,
                       char **problem);

#endif

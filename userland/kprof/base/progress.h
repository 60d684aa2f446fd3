/* A progress line on standard error, if that is a terminal and the work has taken half a second. */
#ifndef PROGRESS_H
#define PROGRESS_H

#include <stddef.h>

/* Cheap enough to call for every item. */
void progress(const char *task, size_t done, size_t total);
void progress_end(void);

#endif

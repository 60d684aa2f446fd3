/* `kprof unwind`. */
#ifndef UNWIND_H
#define UNWIND_H

#include <stdbool.h>

/* Returns false after saying why. */
bool fill_unwind_table(const char *path, bool is_quiet);

#endif

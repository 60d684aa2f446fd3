/* `kprof flame`: analyses each measure in turn, and writes one page with them all. */
#ifndef FLAME_H
#define FLAME_H

#include "command.h"

/* Returns false after saying why. */
bool make_flame(const struct command *command, struct inputs *inputs);

#endif

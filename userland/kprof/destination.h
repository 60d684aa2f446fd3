/* The file that -o names. */
#ifndef DESTINATION_H
#define DESTINATION_H

#include "command.h"

/* These return false after saying why. A profile gives way only to one of its own format. */
bool may_replace(const struct command *command);
bool can_write(const struct command *command);
bool save_result(const struct command *command, const struct analysis *analysis);

#endif

/* From the files on the command line to the analysis that the command wants. */
#ifndef PREPARATION_H
#define PREPARATION_H

#include "command.h"

/* These return false after saying why. Free the subject and the analysis even then. */

/* Loads `count` profiles from `first` on, and analyses the part of them that is wanted. */
bool prepare(const struct command *command, struct inputs *inputs, size_t first, size_t count,
             struct subject *subject, struct analysis *analysis);

/* Two of its steps. The second takes over the notes. */
bool has_keys_if_needed(const struct command *command, const struct measure *measure);
bool analyse_measure(const struct command *command, struct profile *profile,
                     struct elf_image *const *elves, uint32_t measure, note_list notes,
                     struct analysis *analysis);

void admit_damage(struct inputs *inputs, const struct analysis *analysis);

#endif

/* Picks one of the dumps that a console log or a memory image holds. */
#ifndef CHOICE_H
#define CHOICE_H

#include "source_file.h"

#define NOTHING_IN_RANGE "dump %zu is no stream, or has no round in that range"

/*
 * Narrows the input's source, which holds them all, or else lists them in the input. Returns null,
 * or a message to free.
 */
char *choose_dump(struct input_file *input, const found_dumps *dumps, size_t wanted);

void narrow_to_dump(struct dump_source *source, const struct found_dump *dump);

/* What would come of reading it. Prints nothing. */
enum read_result try_reading(struct dump_source source, const struct found_dump *dump);

#endif

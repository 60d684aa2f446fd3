/* Picks one of the dumps that a console log or a memory image holds. */
#ifndef CHOICE_H
#define CHOICE_H

#include "../../profile/console/console.h"
#include "source_file.h"

/* Narrows the input's source, which holds them all. Returns null, or a message to free. */
char *choose_dump(struct input_file *input, const found_dumps *dumps, size_t wanted);

#endif

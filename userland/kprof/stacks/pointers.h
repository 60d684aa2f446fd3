/* Which functions a call through a pointer may lead to. */
#ifndef POINTERS_H
#define POINTERS_H

#include "rulebook.h"

/* Whether its address stands in the file's data, or the code builds it in a register. */
bool is_pointed_to(struct rulebook *book, const struct symbol *function);

#endif

/* What people see of a function's name, and the names by which they can ask for it. */
#ifndef LABELS_H
#define LABELS_H

#include "analysis.h"

/* To free: such as "poll (uart.c)" if another function of the file is called poll. */
char *label_of_name(struct namesakes *all, uint32_t name);

/* To free: "a or b", or with more, "a or b or 3 more". */
char *label_of_choice(struct namesakes *all, const struct identity *identity);

/* Once all functions are known: tells apart those that still have one label. */
void separate_labels(struct analysis *analysis);

/* The symbol of a function that has one; else null. */
const struct symbol *symbol_of(const struct analysis *analysis, const struct function *function);

/* The names at its address, and those of the overlays there, as indexes of the file's; to free. */
typedef VECTOR(uint32_t) name_indexes;
name_indexes names_of(const struct analysis *analysis, const struct function *function);

/* Which of the filter's patterns it matches, by any of its names. */
unsigned match_function(const struct analysis *analysis, const struct function *function);

/* A name also stands for its clones, such as f.part.0, and for its C++ overloads. */
bool answers_to(const struct analysis *analysis, const struct function *function, const char *name);

#endif

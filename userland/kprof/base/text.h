/* Writes names, which may hold any bytes, so that they stay text. */
#ifndef TEXT_H
#define TEXT_H

#include <stdio.h>

/*
 * Returns a copy, to free, that is valid UTF-8 on one line. Control characters, bytes that are not
 * UTF-8 and the ASCII characters in `also` become \xNN.
 */
char *printable(const char *text, const char *also);
void put_printable(FILE *file, const char *text, const char *also);

/* How many bytes from the start those two would leave as they are. */
size_t plain_bytes(const char *text, const char *also);

/* What follows the last slash. */
const char *last_name(const char *path);

/* Prints "kprof: ..." on standard error, made printable. */
__attribute__((format(printf, 1, 2))) void warn(const char *format, ...);

#endif

/* Sets a serial device up for reading a stream. */
#ifndef SERIAL_H
#define SERIAL_H

#include <termios.h>

/* Keeps its settings in *before. A `baud` of 0 leaves the speed. Returns null, or a message to
 * free. */
char *make_raw(int fd, unsigned long baud, struct termios *before);

#endif

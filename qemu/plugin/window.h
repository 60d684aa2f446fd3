/* The stretch of the run that counts. Calls are followed before it too. */
#ifndef WINDOW_H
#define WINDOW_H

#include "state.h"

/* A tally in these cells, one for each CPU, that must be collected. */
struct tally *tally_in(struct cell *cells);
void collect_tallies(void);

/* Each returns false if it was not the time for that. Closing also ends QEMU. */
bool open_window(void);
bool close_window(enum recording_state state);

/* Takes `count` entries of a table, and returns the first. If it is full, closes, and returns 0. */
uint32_t take_entries(uint32_t *used, uint32_t count, uint32_t room);

#endif

/* top in a terminal. */
#ifndef SCREEN_H
#define SCREEN_H

#include "figures.h"

/* Until the user quits. Returns false, after saying why, if it cannot use the terminal. */
bool watch_feed(struct feed *feed, const struct top_options *options, enum listing listing,
                struct inputs *inputs);

#endif

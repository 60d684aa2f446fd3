/* Follows each CPU from block to block. */
#ifndef FOLLOW_H
#define FOLLOW_H

#include "state.h"

/* Each CPU's count of the marks that it has passed in its block. */
extern struct tally progress;

void start_following(unsigned count);

/* These are QEMU's callbacks, and their context is a block. */
void on_block(unsigned cpu, void *block);
void on_replay(unsigned cpu, uint32_t access, uint64_t address, void *block);

#endif

/* A link that keeps what it is sent, and that stream as the host's reader sees it. */
#ifndef TEST_LINK_H
#define TEST_LINK_H

#include "../events.h"
#include "userland/profile/console/console.h"

#define ROUND 250000000 /* cycles */

extern byte_vector wire;
extern size_t link_room; /* the bytes that it will still take */

/* In place of configure_events and kprof_init. Change `config` in between. */
void configure_stream(bool as_text);
void init_stream(void);

int poll_stream(void);
void flush_stream(void);
void next_round(void);

/* Fills `profile` from that session of the bytes, and `sessions` with how many they hold. */
extern size_t sessions;
enum read_result read_session(const uint8_t *bytes, size_t length, size_t session,
                              struct time_range range);

/* Stops, flushes, and reads the last session, which must be complete. */
void read_stream(void);

#endif

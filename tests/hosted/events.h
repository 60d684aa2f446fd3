/* A scripted cycle counter, and the trace as the host's reader sees it. */
#ifndef TEST_EVENTS_H
#define TEST_EVENTS_H

#include "fixture.h"
#include "userland/profile/dump/events.h"

/* Return addresses of the hooks of three functions, and of a call in each. */
#define F (TEXT + 0x104)
#define G (TEXT + 0x204)
#define H (TEXT + 0x304)
#define IN(function) ((function) + 0x20)

/* Each reading of the counter takes `cycles_per_reading`. */
extern uint64_t now, cycles_per_reading;
extern unsigned this_cpu;

/* Runs `interrupt` once, just after the counter has been read that many more times. */
void interrupt_after_readings(unsigned readings, void (*interrupt)(void));

/* Fills in `config` for that counter and for hooks written in C. */
void configure_events(void);
void enter(uintfptr_t site, uintfptr_t function);
void leave(uintfptr_t function);

/* Dumps, and gives that CPU's events. A call's value is made the address that was given. */
typedef VECTOR(struct event) event_list;
extern event_list traced;
void read_trace(unsigned cpu);
void list_events(unsigned cpu); /* likewise, of the profile as it is */
size_t count_events(enum event_kind kind);

#endif
